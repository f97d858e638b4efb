#pragma once

#include <optional>

#include "app/backend.hpp"
#include "app/commands.hpp"
#include "app/config/config.hpp"
#include "app/summary.hpp"

namespace wigner {

/// One run, from the checks to the last file. Empty if it was to be resumed and is complete.
/// Throws an InputError before anything is written, or else a RunError.
std::optional<Outcome> run(config::Config& config, OldResults old_results, const StopRequest& stop,
                           Hardware& hardware, Console& console);

/// Throws a RunError if health.action has stopped the run.
ExitStatus exit_status_of(const std::optional<Outcome>& outcome);

}  // namespace wigner
