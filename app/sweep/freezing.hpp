#pragma once

// The directory of a sweep holds its config, so that all its runs are of one sweep, whatever
// becomes of the original. Every refusal is an InputError, and changes nothing.

#include "app/sweep/plan.hpp"
#include "outputs/sweep_directory.hpp"

namespace wigner::sweep {

/// Takes the directory for the whole sweep, and stores its config there if it has none.
void freeze(const config::Sweep& sweep, const Plan& plan, SweepDirectory& directory,
            OldResults old_results);

/// Likewise, for jobs that will read the stored config. Resuming gives that the keys which may
/// change. True if any did.
bool freeze_for_a_queue(const config::Sweep& sweep, const Plan& plan, SweepDirectory& directory,
                        OldResults old_results);

/// For a task that makes only some runs, while others may be at work.
void join(const config::Sweep& sweep, const Plan& plan, const SweepDirectory& directory,
          OldResults old_results);

config::Sweep stored_sweep(const SweepDirectory& directory);

}  // namespace wigner::sweep
