#pragma once

// The directory of a sweep holds its config, so that all its runs are of one sweep, whatever
// becomes of the original. Every refusal is an InputError, and changes nothing.

#include "app/sweep/plan.hpp"
#include "outputs/sweep_directory.hpp"

namespace wigner::sweep {

/// Takes the directory for the whole sweep, and stores its config there.
void freeze(const config::Sweep& sweep, SweepDirectory& directory, OldResults old_results);

/// For a task that makes only these runs, while others may be at work. It stores the config only if
/// there is none yet.
void join(const config::Sweep& sweep, Range runs, const SweepDirectory& directory,
          OldResults old_results);

config::Sweep stored_sweep(const SweepDirectory& directory);

}  // namespace wigner::sweep
