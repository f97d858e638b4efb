#pragma once

#include <functional>

#include "app/console.hpp"
#include "app/preflight.hpp"
#include "app/stop_request.hpp"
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

/// Makes the runs of the plan in order, with a worker in each seat, and shows how they go. A seat
/// whose GPU is busy is given up, unless it is the last. After a request to stop it starts no more,
/// and waits for the checkpoints.
void run_all(const Work& work, const std::vector<Seat>& seats, const StopRequest& stop,
             Console& console, const EndListener& on_end);

/// Has a worker check one run after another, until one passes. If none does, it throws the fault of
/// the first.
void require_a_valid_run(const Work& work, const std::vector<Seat>& seats, Patience patience);

}  // namespace wigner::sweep
