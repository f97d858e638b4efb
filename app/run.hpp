#pragma once

#include <optional>

#include "app/config/config.hpp"
#include "app/summary.hpp"

namespace wigner {

/// One run, from the checks to the last file. Empty if it was to be resumed and is complete.
/// Throws an InputError before anything is written, or else a RunError.
std::optional<Outcome> run(config::Config& config, OldResults old_results, const StopRequest& stop,
                           Console& console);

}  // namespace wigner
