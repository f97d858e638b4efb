#include "core/equation.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <numbers>

#include "core/expression/slope.hpp"
#include "core/shifts.hpp"

namespace wigner {
namespace {

/// A step is kick, drift, kick, ..., drift, kick, each for this fraction of it.
struct Splitting {
  std::vector<double> kicks;
  std::vector<double> drifts;

  /// Where a drift samples K, as fractions of its duration: the nodes of Gauss's rule.
  std::vector<double> nodes;
};

Splitting splitting_of(int order) {
  if (order == 2) return {.kicks = {0.5, 0.5}, .drifts = {1}, .nodes = {0.5}};

  // Blanes and Moan's S6. It holds for any K, and all its times lie within the step.
  constexpr double a1 = 0.0792036964311957;
  constexpr double a2 = 0.353172906049774;
  constexpr double a3 = -0.0420650803577195;
  constexpr double b1 = 0.209515106613362;
  constexpr double b2 = -0.143851773179818;
  constexpr double b3 = 0.5 - (b1 + b2);
  constexpr double spread = std::numbers::inv_sqrt3 / 2;
  return {.kicks = {a1, a2, a3, 1 - 2 * (a1 + a2 + a3), a3, a2, a1},
          .drifts = {b1, b2, b3, b3, b2, b1},
          .nodes = {0.5 - spread, 0.5 + spread}};
}

/// An infinite damping for the modes outside the Fourier windows of these axes.
Expression window_damping(const Grid& grid, AxisRange spectral) {
  Expression damping = 0;
  for (const Axis axis : grid.axes()) {
    if (!spectral.contains(axis)) continue;
    damping = damping + compose(Operation::choose, {inside_window(grid, axis), 0,
                                                    std::numeric_limits<double>::infinity()});
  }
  return damping;
}

/// Each term of the equation of motion, as the stages that solve it exactly for some duration.
/// Times count from the start of the step.
class Terms {
 public:
  explicit Terms(const Description& description)
      : grid_(description.grid), h_(description.hamiltonian), bath_(description.environment) {}

  /// The potential at one time, momentum diffusion and absorption.
  [[nodiscard]] Multiply kick(double duration, const Expression& time) const {
    const Expression dt = Expression::parameter("duration", duration);
    const Expression absorption =
        is_classical() ? bath_.absorption
                       : shifted_mean(bath_.absorption, grid_, h_.hbar, position_axes);
    return {.spectral = grid_.momenta(),
            .phase = bracket(dt, at(h_.potential, time), position_axes),
            .damping = dt * (diffusion_rate(momentum_axes) + absorption) +
                       window_damping(grid_, momentum_axes)};
  }

  /// The kinetic energy, averaged over the nodes, and position diffusion.
  [[nodiscard]] Multiply drift(double start, double duration, std::span<const double> nodes) const {
    Expression kinetic = h_.kinetic;
    if (kinetic.variables().contains(Variable::time)) {
      Expression sum = 0;
      for (const double node : nodes) {
        sum = sum + at(kinetic, Expression::parameter("node", start + node * duration));
      }
      kinetic = sum / static_cast<double>(nodes.size());
    }
    const Expression dt = Expression::parameter("duration", duration);
    return {.spectral = grid_.positions(),
            .phase = bracket(-dt, kinetic, momentum_axes),
            .damping = dt * diffusion_rate(position_axes) + window_damping(grid_, position_axes)};
  }

  /// The Lorentz force and friction, in a symmetric order. Empty if there is neither.
  [[nodiscard]] std::vector<Stage> velocity_terms(double duration) const {
    const std::vector<Stage> damped = friction(duration);
    if (damped.empty()) return rotation(duration);
    const std::vector<Stage> half_turn = rotation(duration / 2);
    std::vector<Stage> stages;
    for (const auto* const part : {&half_turn, &damped, &half_turn}) {
      stages.insert(stages.end(), part->begin(), part->end());
    }
    return stages;
  }

 private:
  [[nodiscard]] bool is_classical() const { return h_.dynamics == Dynamics::classical; }

  static Expression at(const Expression& energy, const Expression& time) {
    return substitute(energy, {{Variable::time, Variable::time + time}});
  }

  /// dt (f(+shift) - f(-shift))/hbar, or its limit for hbar -> 0, which is dt k . grad f.
  [[nodiscard]] Expression bracket(const Expression& dt, const Expression& f,
                                   AxisRange axes) const {
    if (!is_classical()) {
      return dt / Expression::parameter("hbar", h_.hbar) *
             shifted_difference(f, grid_, h_.hbar, axes);
    }
    Expression sum = 0;
    for (const Axis axis : grid_.axes()) {
      if (!axes.contains(axis)) continue;
      sum = sum + dt * slope_on_grid(f, axis, grid_) * wave_number(partner_of(axis));
    }
    return sum;
  }

  /// The sum of D k^2. A coefficient of 0 stays in, as its value is not source text.
  [[nodiscard]] Expression diffusion_rate(AxisRange axes) const {
    Expression rate = 0;
    for (const auto& [index, q, p] : grid_.freedoms()) {
      const Axis axis = axes.contains(q) ? q : p;
      const bool goes_with_friction = axis == p && bath_.friction[index] != 0;
      const Expression k = wave_number(axis) + Expression(nyquist_wave(axis));
      rate = rate + Expression::parameter(fmt::format("diffusion {}", name_of(axis)),
                                          goes_with_friction ? 0 : bath_.diffusion[axis]) *
                        (k * k);
    }
    return rate;
  }

  /// The Ornstein-Uhlenbeck process: p -> p exp(-gamma t), and the variance that its diffusion
  /// adds.
  [[nodiscard]] std::vector<Stage> friction(double duration) const {
    std::vector<Stage> stages;
    for (const auto& [index, q, p] : grid_.freedoms()) {
      const double gamma = bath_.friction[index];
      if (gamma == 0) continue;
      stages.emplace_back(
          Rescale{.along = p,
                  .factor = std::exp(-gamma * duration),
                  .variance = -bath_.diffusion[p] * (std::expm1(-2 * gamma * duration) / gamma)});
    }
    return stages;
  }

  /// The momentum plane turns by the cyclotron angle, in the metric of the masses. A rotation by a
  /// is the product of the shears tan(a/2), -sin(a) and tan(a/2).
  [[nodiscard]] std::vector<Stage> rotation(double duration) const {
    if (h_.field == 0) return {};
    const auto shear = [](Axis moved, Axis by, double slope) {  // moved += slope by
      return Multiply{
          .spectral = {moved, moved},
          .phase = Expression::parameter("shear", -slope) * coordinate(by) * wave_number(moved),
          .damping = 0};
    };
    const double angle = h_.cyclotron_frequency() * duration;
    const double aspect = std::sqrt(h_.mass[0] / h_.mass[1]);
    const Multiply outer = shear(Axis::p_x, Axis::p_y, aspect * std::tan(angle / 2));
    return {outer, shear(Axis::p_y, Axis::p_x, -std::sin(angle) / aspect), outer};
  }

  const Grid& grid_;
  const Hamiltonian& h_;
  const Environment& bath_;
};

}  // namespace

Scheme real_time(const Description& description) {
  const Terms terms(description);
  const auto [kicks, drifts, nodes] = splitting_of(description.order);
  const double dt = description.timeline.step_size;
  Scheme scheme{description.timeline, terms.kick(kicks.front() * dt, 0), {}};
  std::vector<Stage>& inner = scheme.inner;

  // A third term cuts each drift in two. The cuts fall so that the step is a chain of first-order
  // steps (kick, drift, third) and their mirror images, which keeps the order of the splitting.
  double before_cut = kicks.front() * dt;
  double now = 0;
  for (std::size_t i = 0; i < drifts.size(); ++i) {
    const double duration = drifts[i] * dt;
    const std::vector<Stage> third = terms.velocity_terms(duration);
    if (third.empty()) {
      inner.emplace_back(terms.drift(now, duration, nodes));
    } else {
      inner.emplace_back(terms.drift(now, before_cut, nodes));
      inner.insert(inner.end(), third.begin(), third.end());
      inner.emplace_back(terms.drift(now + before_cut, duration - before_cut, nodes));
    }
    now += duration;
    before_cut += kicks[i + 1] * dt - duration;
    if (i + 1 < drifts.size()) {
      inner.emplace_back(terms.kick(kicks[i + 1] * dt, Expression::parameter("delay", now)));
    }
  }
  return scheme;
}

Scheme imaginary_time(const Expression& kinetic, const Expression& potential, const Grid& grid,
                      double hbar, const Timeline& timeline) {
  const auto cooling = [&](const Expression& energy, AxisRange axes, AxisRange spectral,
                           double fraction) {
    const Expression beta = Expression::parameter("duration", fraction * timeline.step_size);
    return Multiply{
        .spectral = spectral,
        .phase = 0,
        .damping = beta * shifted_mean(energy, grid, hbar, axes) + window_damping(grid, spectral)};
  };
  return {.timeline = timeline,
          .half_kick = cooling(potential, position_axes, grid.momenta(), 0.5),
          .inner = {cooling(kinetic, momentum_axes, grid.positions(), 1)}};
}

}  // namespace wigner
