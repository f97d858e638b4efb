#pragma once

#include <functional>

#include "app/console.hpp"
#include "app/stop_request.hpp"
#include "app/sweep/machine.hpp"
#include "outputs/sweep_directory.hpp"

namespace wigner::sweep {

/// Is told of each run as it ends, and of its failure if it has one.
using EndListener = std::function<void(Index run, const std::optional<Failure>& failure)>;

/// Makes the runs of the plan in order, with a worker in each seat, and shows how they go. After a
/// request to stop it starts no more, and waits for the checkpoints.
void run_all(const config::Sweep& sweep, const Plan& plan, const std::vector<Seat>& seats,
             const SweepDirectory& directory, OldResults old_results, const StopRequest& stop,
             Console& console, const EndListener& on_end);

}  // namespace wigner::sweep
