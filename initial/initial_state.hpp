#pragma once

#include "physics/description.hpp"
#include "physics/findings.hpp"
#include "propagators/propagator.hpp"
#include "propagators/resampling.hpp"
#include "support/errors.hpp"

namespace wigner {

/// Is told what building a state finds, and how far it has come.
struct Listener {
  std::function<void(const Finding& finding)> finding;
  std::function<void(double done, const std::string& status)> progress;
};

/// A grid that is far from holding the initial state.
class GridError : public KeyError {
 public:
  GridError(std::string table, const std::string& message, std::vector<Finding> found)
      : KeyError(std::move(table), message), causes(std::move(found)) {}

  std::vector<Finding> causes;  ///< With their remedies.
};

/// What a state takes on one axis.
struct Extent {
  Interval span{};
  double wave = 0;  ///< Its highest wave number, or 0 if that is unknown.
};

/// A first guess, in any units. Throws a KeyError.
PerAxis<Extent> extents_of_initial_state(const Description& description);

/// What building a state takes for a while, and what else comes on top of the memory of the run.
struct SpareMemory {
  double state_bytes = 0;  ///< In the memory that holds the state.
  double cpu_table_bytes = 0;
  double fused_table_bytes = 0;
  ResamplingBytes resampling{};  // NOLINT(readability-redundant-member-init): mostly none
  double copies = 1;             ///< Of the whole run: one for each state that it holds.
};

SpareMemory spare_memory_for_stepping(const Description& description);

/// With that. Opens any stored state, and throws a KeyError if it cannot.
SpareMemory spare_memory_for_initial_state(const Description& description);

/// The checks that need no state in memory. Throws a KeyError.
void check_initial_state(const Description& description, const Listener& listener);

/// W at the start, with the integral 1, in the memory of the back end. Throws a KeyError.
std::unique_ptr<State> build_initial_state(const Description& description, const Backend& backend,
                                           const Listener& listener);

}  // namespace wigner
