#pragma once

#include <optional>
#include <variant>

#include "core/expression/complex.hpp"
#include "core/mean_field.hpp"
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
  /// If it looks up the mean field, that is worked out first, for the time plus this.
  std::optional<double> field_delay = std::nullopt;

  [[nodiscard]] VariableSet variables() const { return phase.variables() | damping.variables(); }
};

/// Moves the weight at each coordinate p of one axis to `factor` p, and spreads it there into a
/// Gaussian of this variance. On the grid it is a dense matrix (see propagators/resampling.hpp).
struct Rescale {
  Axis along{};
  Expression factor = 1;  ///< Of the time.
  double variance = 0;

  [[nodiscard]] bool depends_on_time() const { return !factor.variables().empty(); }
  [[nodiscard]] double factor_at(double time) const {
    return substitute(factor, {{Variable::time, time}}).value();
  }
  bool operator==(const Rescale& other) const {
    return along == other.along && variance == other.variance && is_same_tree(factor, other.factor);
  }
};

using Stage = std::variant<Multiply, Rescale>;
using Stages = std::vector<Stage>;

/// The step from t to t + dt: `half_kick` at t, each stage of `body` at t, and `half_kick` at t +
/// dt. The half kick that closes a step thus equals the one that opens the next, and they merge.
struct Scheme {
  Timeline timeline;
  Multiply half_kick;  ///< Spectral in all momenta.
  Stages body;
  /// A first stage of the body that counts as part of the opening half kick, so that a back end may
  /// merge the two. It is spectral in all momenta, and only for two degrees of freedom.
  std::optional<Multiply> after_opening = std::nullopt;
  std::optional<std::pair<MeanField, FieldGrid>> field = std::nullopt;

  /// All that a state has had when it is half a kick ahead.
  [[nodiscard]] Multiply opening() const;
};

/// Both at once, for two with the same spectral axes.
Multiply operator*(const Multiply& a, const Multiply& b);

/// With an infinite damping for the Nyquist mode of each of its axes.
Multiply without_nyquist(Multiply stage, const Grid& grid);

/// Multiplies each mode by a factor whose value at the opposite mode is its conjugate.
Multiply multiplying_by(const ComplexExpression& factor, AxisRange spectral, const Grid& grid);

/// With each run of stages that have the same spectral axes as one.
Stages merged(const Stages& stages);

/// What undoes a stage that acted at this time on cells of this precision. A mode that it damped
/// below the square root of their rounding is removed, as more noise than signal would come back.
Multiply inverse_of(const Multiply& stage, double time, Precision precision);

/// A stage over both positions as one along x and one along y, each of which depends on its own
/// momentum alone if it can. Empty if it does not separate.
std::optional<std::array<Multiply, 2>> split_by_freedom(const Multiply& stage);

}  // namespace wigner
