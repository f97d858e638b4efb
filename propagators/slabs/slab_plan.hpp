#pragma once

// A step on slabs, as problems that the back end of one process can take, with exchanges between.
//
// A stage needs its own axes whole. Those over the momenta can so run on slabs along x or along y.
// Where the stages of the positions separate, those along y run before an exchange and those along
// x after it, and the next drift goes back the same way: one exchange for each drift. Otherwise
// they run on slabs along p_x, which takes two.

#include "propagators/propagator.hpp"
#include "propagators/slabs/partition.hpp"

namespace wigner::slabs {

struct SlabPlan {
  /// Kicks on slabs along y need tables of their own. Unless it `alternates`, there are none, and
  /// each drift takes two exchanges.
  SlabPlan(const Problem& whole, const Partition& partition, bool alternates);

  struct Part {
    Axis split;
    Problem problem;
  };

  /// The exchange to a split, if it is not there yet, and what follows. Both count in `parts`.
  struct Leg {
    Axis to;
    std::optional<std::size_t> on_rows;  ///< See Slab::RowWork.
    std::optional<std::size_t> then;
  };

  /// A step. The last leg has the kick.
  using Route = std::vector<Leg>;

  /// That of the step which ends at this one, and so leaves the state as the next expects it.
  [[nodiscard]] const Route& route_to(Step step) const { return routes[step % std::ssize(routes)]; }

  std::vector<Part> parts;
  std::vector<Route> routes;  ///< One or two.
};

/// The memory that a back end needs for a problem, beside the state and its projections.
struct Tables {
  double bytes = 0;
  double scratch_bytes = 0;  ///< Of those. Parts on the same state share them.
};
using TableBytes = std::function<Tables(const Problem&)>;

/// For the first process, which has the largest slabs.
struct SlabCost {
  bool alternates = false;
  double state_bytes = 0;
  double table_bytes = 0;
  double exchanges = 0;   ///< In a step.
  double bytes_sent = 0;  ///< Likewise.
};

/// It alternates, unless that takes much more memory.
SlabCost cost_on_slabs(const Problem& whole, int processes, const TableBytes& table_bytes);

}  // namespace wigner::slabs
