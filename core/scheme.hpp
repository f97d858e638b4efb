#pragma once

#include <optional>
#include <variant>

#include "core/expression/expression.hpp"
#include "core/precision.hpp"
#include "core/timeline.hpp"

namespace wigner {

/// Transform along `spectral`, multiply by exp(i phase - damping), and transform back.
/// The phase is odd in the wave numbers and the damping is even, so W stays real.
struct Multiply {
  AxisRange spectral{};
  Expression phase;
  Expression damping;
  bool removes_nyquist = false;  ///< If so, the damping is infinite for each Nyquist mode.

  [[nodiscard]] VariableSet variables() const { return phase.variables() | damping.variables(); }
};

/// Moves the weight at each coordinate p of one axis to `factor` p, and spreads it there into a
/// Gaussian of this variance. On the grid it is a dense matrix (see propagators/resampling.hpp).
struct Rescale {
  Axis along{};
  double factor = 1;
  double variance = 0;

  bool operator==(const Rescale&) const = default;
};

using Stage = std::variant<Multiply, Rescale>;
using Stages = std::vector<Stage>;

/// The step from t to t + dt: `half_kick` at t, each stage of `body` at t, and `half_kick` at t +
/// dt. The half kick that closes a step thus equals the one that opens the next, and they merge.
struct Scheme {
  Timeline timeline;
  Multiply half_kick;  ///< Spectral in all momenta.
  Stages body;
};

/// What undoes a stage that acted at this time on cells of this precision. A mode that it damped
/// below the square root of their rounding is removed, as more noise than signal would come back.
Multiply inverse_of(const Multiply& stage, double time, Precision precision);

/// A stage over both positions as one along x and one along y, each of which depends on its own
/// momentum alone if it can. Empty if it does not separate.
std::optional<std::array<Multiply, 2>> split_by_freedom(const Multiply& stage);

}  // namespace wigner
