#pragma once

// The directory of a sweep holds its config, so that all its runs are of one sweep, whatever
// becomes of the original. Every refusal is an InputError, and changes nothing.

#include "app/sweep/plan.hpp"
#include "outputs/sweep_directory.hpp"

namespace wigner::sweep {

/// Takes the directory for the whole sweep, and stores its config there if it has none.
/// `check_config` comes before any results are removed.
void freeze(const config::Sweep& sweep, const Plan& plan, SweepDirectory& directory,
            OldResults old_results, const std::function<void()>& check_config);

/// Likewise, for jobs that will read the stored config. True if resuming has changed keys in it.
bool freeze_for_a_queue(const config::Sweep& sweep, const Plan& plan, SweepDirectory& directory,
                        OldResults old_results, const std::function<void()>& check_config);

/// For a task that makes only some runs, while others may be at work.
void join(const config::Sweep& sweep, const Plan& plan, const SweepDirectory& directory,
          OldResults old_results);

/// For a run that is about to start: its snapshots, whose checksums are taken, may have been
/// replaced since the sweep began.
void require_frozen_snapshots(Description description, const SweepDirectory& directory);

/// A line for each snapshot that runs start from.
std::string frozen_checksums(const SweepDirectory& directory);

/// Whether a run with this attribute `inputs` has started from those snapshots.
bool has_frozen_inputs(Description description, const std::string& inputs,
                       const SweepDirectory& directory);

config::Sweep stored_sweep(const SweepDirectory& directory);

}  // namespace wigner::sweep
