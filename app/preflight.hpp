#pragma once

// What `run` and `check` both work out before there is a state.

#include <optional>
#include <vector>

#include "app/backend.hpp"
#include "core/findings.hpp"
#include "observables/series.hpp"
#include "outputs/run_directory.hpp"
#include "propagators/propagator.hpp"

namespace wigner {

/// With the probes of the series, and as the occasional ones those of the watch over the grid.
Problem problem_of(const Description& description, const Series& series);

/// The checks of the equation on its grid. Throws a KeyError.
std::vector<Warning> check_equation(const Description& description);

/// Whether to cool a large state on the CPU, which takes longer than anybody waits for a check.
enum class Patience : std::uint8_t { brief, unlimited };

/// The checks of the initial state, which is built for them if need be and if this machine can.
/// Says how far it got. Throws a KeyError.
std::string examine_initial_state(const Description& description, const Problem& problem,
                                  const Hardware& hardware, Patience patience,
                                  const Listener& listener);

struct DiskNeed {
  DiskNeed(const Description& description, const Series& series);

  /// If the disk cannot hold the run.
  [[nodiscard]] std::optional<std::string> warning(const RunDirectory& directory) const;

  Index frames;
  Index snapshots;
  double at_the_end;  ///< In bytes.
  double at_most;     ///< With checkpoints, and the copies by which files are published.
};

}  // namespace wigner
