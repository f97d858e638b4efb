#include "core/scheme.hpp"

#include <cmath>
#include <limits>

#include "core/expression/separation.hpp"

namespace wigner {

Multiply Scheme::opening() const { return after_opening ? half_kick * *after_opening : half_kick; }

Multiply operator*(const Multiply& a, const Multiply& b) {
  return {a.spectral, a.phase + b.phase, a.damping + b.damping,
          a.removes_nyquist || b.removes_nyquist, a.field_delay ? a.field_delay : b.field_delay};
}

Multiply without_nyquist(Multiply stage, const Grid& grid) {
  for (const Axis axis : grid.axes()) {
    if (!stage.spectral.contains(axis)) continue;
    stage.damping = stage.damping + compose(Operation::choose, {nyquist_wave(axis), HUGE_VAL, 0});
  }
  stage.removes_nyquist = true;
  return stage;
}

Multiply multiplying_by(const ComplexExpression& factor, AxisRange spectral, const Grid& grid) {
  const Expression size = compose(Operation::hypot, {factor.re, factor.im});
  return without_nyquist({spectral, compose(Operation::atan2, {factor.im, factor.re}),
                          -compose(Operation::log, {size})},
                         grid);
}

Stages merged(const Stages& stages) {
  Stages fewer;
  for (const Stage& stage : stages) {
    const auto* const next = std::get_if<Multiply>(&stage);
    auto* const last = fewer.empty() ? nullptr : std::get_if<Multiply>(&fewer.back());
    if (next != nullptr && last != nullptr && next->spectral == last->spectral) {
      *last = *last * *next;
    } else {
      fewer.push_back(stage);
    }
  }
  return fewer;
}

Multiply inverse_of(const Multiply& stage, double time, Precision precision) {
  const double rounding = precision == Precision::float64 ? std::numeric_limits<double>::epsilon()
                                                          : std::numeric_limits<float>::epsilon();
  const Substitution then{{Variable::time, time}};
  const Expression damping = substitute(stage.damping, then);
  const Expression is_kept = compose(Operation::less, {damping, -std::log(rounding) / 2});
  return {.spectral = stage.spectral,
          .phase = -substitute(stage.phase, then),
          .damping = compose(Operation::choose,
                             {is_kept, -damping, std::numeric_limits<double>::infinity()})};
}

std::optional<std::array<Multiply, 2>> split_by_freedom(const Multiply& stage) {
  if (stage.spectral != position_axes) return std::nullopt;
  const auto split = [&](VariableSet of_x,
                         VariableSet of_y) -> std::optional<std::array<Multiply, 2>> {
    const auto phase = split_sum(stage.phase, of_x, of_y);
    const auto damping = split_sum(stage.damping, of_x, of_y);
    if (!phase || !damping) return std::nullopt;
    return std::array{Multiply{{Axis::x, Axis::x}, phase->left, damping->left},
                      Multiply{{Axis::y, Axis::y}, phase->right, damping->right}};
  };
  const auto parts = split(variables_of(Axis::x) | variables_of(Axis::p_x),
                           variables_of(Axis::y) | variables_of(Axis::p_y));
  return parts ? parts : split(variables_of(Axis::x), variables_of(Axis::y));
}

}  // namespace wigner
