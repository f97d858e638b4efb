#pragma once

#include <optional>

#include "app/config/config.hpp"
#include "app/summary.hpp"

namespace wigner {

/// What to do once health.action has stopped a run.
inline constexpr const char* after_a_doubt =
    "health.action is \"stop\", and the run has a warning; the results so far are kept. Follow "
    "its remedy, or go on with --resume --set health.action=warn";

/// One run, from the checks to the last file. Empty if it was to be resumed and is complete.
/// Throws an InputError before anything is written, or else a RunError.
std::optional<Outcome> run(config::Config& config, OldResults old_results, const StopRequest& stop,
                           Console& console);

}  // namespace wigner
