#include "physics/equation.hpp"

#include <limits>
#include <numbers>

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

std::array<Term, 6> terms_of(const Description& d) {
  return {potential_energy(d), kinetic_energy(d), diffusion(d),
          absorption(d),       friction(d),       magnetic_field(d)};
}

/// The kicks, or the drifts, of all terms as one stage.
Multiply product_of(std::span<const Term> terms, decltype(&Term::kick) part, const Substep& substep,
                    const Grid& grid) {
  const bool is_kick = part == &Term::kick;
  Exponent sum;
  for (const Term& term : terms) {
    const auto [phase, rate] = term.*part ? (term.*part)(substep) : Exponent{};
    sum = {sum.phase + phase, sum.rate + rate};
  }
  return {.spectral = is_kick ? grid.momenta() : grid.positions(),
          .phase = sum.phase,
          .damping = substep.duration * sum.rate +
                     window_damping(grid, is_kick ? momentum_axes : position_axes)};
}

/// The other stages, in a symmetric order: each term in two halves round those before it.
Stages other_stages(std::span<const Term> terms, double duration) {
  Stages stages;
  for (const Term& term : terms) {
    if (!term.stages) continue;
    const Stages own = term.stages(stages.empty() ? duration : duration / 2);
    if (!stages.empty()) stages.insert(stages.begin(), own.begin(), own.end());
    stages.insert(stages.end(), own.begin(), own.end());
  }
  return stages;
}

}  // namespace

Scheme real_time(const Description& description) {
  const auto terms = terms_of(description);
  const Splitting splitting = splitting_of(description.order);
  const std::vector<double>& kicks = splitting.kicks;
  const double dt = description.timeline.step_size;
  const auto kick = [&](double duration, const Expression& time) {
    return product_of(terms, &Term::kick, {Expression::parameter("duration", duration), {time}},
                      description.grid);
  };
  const auto drift = [&](double start, double duration) {
    Substep substep{Expression::parameter("duration", duration), {}};
    for (const double node : splitting.nodes)
      substep.times.push_back(Expression::parameter("node", start + node * duration));
    return product_of(terms, &Term::drift, substep, description.grid);
  };

  // Other stages cut each drift in two. The cuts fall so that the step is a chain of first-order
  // steps (kick, drift, others) and their mirror images, which keeps the order of the splitting.
  Stages body;
  double before_cut = kicks.front() * dt;
  double now = 0;
  for (std::size_t i = 0; i < splitting.drifts.size(); ++i) {
    const double duration = splitting.drifts[i] * dt;
    const Stages others = other_stages(terms, duration);
    body.emplace_back(drift(now, others.empty() ? duration : before_cut));
    body.insert(body.end(), others.begin(), others.end());
    if (!others.empty()) body.emplace_back(drift(now + before_cut, duration - before_cut));
    now += duration;
    before_cut += kicks[i + 1] * dt - duration;
    if (i + 2 < kicks.size())
      body.emplace_back(kick(kicks[i + 1] * dt, Expression::parameter("delay", now)));
  }
  return {description.timeline, kick(kicks.front() * dt, 0), body};
}

std::vector<Flow> flows_of(const Description& description) {
  std::vector<Flow> flows;
  for (const Term& term : terms_of(description)) {
    if (term.flows) std::ranges::move(term.flows(), std::back_inserter(flows));
  }
  return flows;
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
          .body = {cooling(kinetic, momentum_axes, grid.positions(), 1)}};
}

}  // namespace wigner
