#pragma once

#include <map>

#include "app/console.hpp"
#include "app/stop_request.hpp"
#include "app/sweep/machine.hpp"
#include "outputs/sweep_directory.hpp"

namespace wigner::sweep {

using Failures = std::map<Index, Failure>;

/// Makes the runs of the plan in order, with a worker in each seat, and shows how they go. After a
/// request to stop it starts no more, and waits for the checkpoints.
Failures run_all(const config::Sweep& sweep, const Plan& plan, const std::vector<Seat>& seats,
                 const SweepDirectory& directory, OldResults old_results, const StopRequest& stop,
                 Console& console);

}  // namespace wigner::sweep
