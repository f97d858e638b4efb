#pragma once

#include "app/console.hpp"
#include "app/sweep/machine.hpp"
#include "outputs/sweep_directory.hpp"

namespace wigner::sweep {

/// Is told of each run as it ends, and of its failure if it has one.
using EndListener = std::function<void(Index run, const std::optional<Failure>& failure)>;

/// What the workers are to do.
struct Work {
  const config::Sweep& sweep;
  const Plan& plan;
  const SweepDirectory& directory;
  OldResults old_results;
  std::string submission;
};

/// Makes the runs of the plan, those that suit a batch first, with a worker in each slot, and shows
/// how they go. A slot whose GPU is busy is given up, unless it is the last. After a request to
/// stop it starts no more, and waits for the checkpoints.
void run_all(const Work& work, const std::vector<Slot>& slots, const StopRequest& stop,
             Console& console, const EndListener& on_end);

/// Has a worker check the runs until one passes. If none does, it throws the first fault.
void require_a_valid_run(const Work& work, const std::vector<Slot>& slots, Effort effort);

}  // namespace wigner::sweep
