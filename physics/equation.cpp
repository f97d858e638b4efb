#include "physics/equation.hpp"

#include <limits>
#include <numbers>

#include "core/expression/calculus.hpp"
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

/// The kicks, or the drifts, of all terms.
Exponent sum_of(std::span<const Term> terms, decltype(&Term::kick) part, const Substep& substep) {
  Exponent sum;
  for (const Term& term : terms) {
    const auto [phase, rate] = term.*part ? (term.*part)(substep) : Exponent{};
    sum = {sum.phase + phase, sum.rate + rate};
  }
  return sum;
}

/// No phase moves a Nyquist mode, so what a jump feeds it would add up. With jumps it is removed.
Multiply stage_of(const Expression& phase, Expression damping, AxisRange spectral,
                  const Description& d, bool removes_nyquist) {
  removes_nyquist = removes_nyquist || d.preparation.has_smoothed_jumps;
  for (const Axis axis : d.grid.axes()) {
    if (!spectral.contains(axis) || !removes_nyquist) continue;
    damping = damping + compose(Operation::choose,
                                {nyquist_wave(axis), std::numeric_limits<double>::infinity(), 0});
  }
  return {spectral, phase, damping + window_damping(d.grid, spectral), removes_nyquist};
}

/// As one stage. Backwards in time a damping becomes a gain, which is limited so that rounding
/// cannot grow. The limit touches ever fewer modes as the step shrinks, so the order stays.
Multiply product_of(std::span<const Term> terms, decltype(&Term::kick) part, const Substep& substep,
                    const Description& d, bool removes_nyquist = false) {
  constexpr double largest_gain = 0.25;
  const auto [phase, rate] = sum_of(terms, part, substep);
  Expression damping = substep.duration * rate;
  if (substep.duration.value() < 0 && !d.environment.is_reversible())
    damping = compose(Operation::max, {damping, -largest_gain});
  return stage_of(phase, damping, part == &Term::kick ? d.grid.momenta() : d.grid.positions(), d,
                  removes_nyquist);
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

/// With B = i phase - rate the exponent of the kicks per unit time, and A that of all else, the
/// commutator [B, [A, B]]/2 is i (dB/dq) (dB/dtheta)/m - Dx (dB/dq)^2, summed over the freedoms. It
/// is diagonal in the kick. Friction and the field add nothing, being of first order in d/dtheta.
Exponent force_gradient(const Exponent& b, const Pair& inverse_masses, const Description& d) {
  Exponent sum;
  for (const auto& [index, q, p] : d.grid.freedoms()) {
    const auto slopes = [&](Variable variable) {
      return Exponent{derivative(b.phase, variable), derivative(b.rate, variable)};
    };
    const auto [phase_q, rate_q] = slopes(coordinate(q));
    auto [phase_theta, rate_theta] = slopes(wave_number(p));
    rate_theta = rate_theta * compose(Operation::equal, {nyquist_wave(p), 0});  // It is odd.
    const Expression over_mass =
        Expression::parameter("1/mass " + label_of(q), inverse_masses[index]);
    sum.phase = sum.phase + over_mass * (rate_q * rate_theta - phase_q * phase_theta);
    sum.rate = sum.rate - over_mass * (phase_q * rate_theta + rate_q * phase_theta);
    if (d.environment.diffusion[q] == 0) continue;
    const Expression spread =
        Expression::parameter("Dx " + label_of(q), d.environment.diffusion[q]);
    sum = {sum.phase + 2 * spread * phase_q * rate_q,
           sum.rate + spread * (rate_q * rate_q - phase_q * phase_q)};
  }
  return sum;
}

/// All but the kicks, for a K of p^2/(2 m).
Stages motion_of(std::span<const Term> terms, double duration, const Pair& inverse_masses,
                 const Description& d) {
  LinearMotion motion(d, duration);
  Expression phase = 0;
  for (const auto& [index, q, own] : d.grid.freedoms()) {
    for (const auto& [other, unused, p] : d.grid.freedoms()) {
      if (p != own && d.hamiltonian.field == 0) continue;
      const double slope = motion.durations[index][other] * inverse_masses[index];
      phase = phase + Expression::parameter("shear " + label_of(q) + label_of(p), -slope) *
                          coordinate(p) * wave_number(q);
    }
  }
  const Expression damping =
      Expression::parameter("duration", duration) * sum_of(terms, &Term::drift, {1, {0}}).rate;
  motion.stages.insert(motion.stages.begin(),
                       stage_of(phase, damping, d.grid.positions(), d, false));
  return motion.stages;
}

/// Strang's splitting with one drift, where the terms' own stages would cut it in two. Its kicks
/// remove the Nyquist modes, which lets a back end merge them with those stages.
Scheme strang_scheme(const Description& d, const Pair& inverse_masses) {
  const auto terms = terms_of(d);
  const double dt = d.timeline.step_size;
  const Substep half{Expression::parameter("duration", dt / 2), {0}, true};
  return {d.timeline, product_of(terms, &Term::kick, half, d, true),
          motion_of(terms, dt, inverse_masses, d)};
}

/// Chin's scheme 4A: kicks for 1/6, 2/3 and 1/6 of the step, with the force gradient in the second.
Scheme forward_scheme(const Description& d, const Pair& inverse_masses) {
  const auto terms = terms_of(d);
  const double dt = d.timeline.step_size;
  const auto finite = [](const Expression& value) {
    return compose(Operation::choose, {compose(Operation::is_finite, {value}), value, 0});
  };
  const Exponent b =
      sum_of(terms, &Term::kick, {1, {Expression::parameter("delay", dt / 2)}, true});
  const Exponent gradient = force_gradient(b, inverse_masses, d);
  const Expression duration = Expression::parameter("duration", 2 * dt / 3);
  const Expression cubic = Expression::parameter("dt^3/36", dt * dt * dt / 36);
  Expression damping = duration * b.rate;
  if (!d.environment.is_reversible()) {
    // Far from the state the gradient may outweigh the damping. Position diffusion makes it a gain.
    const double largest_gain =
        d.environment.diffusion[Axis::x] + d.environment.diffusion[Axis::y] > 0 ? 0.05 : 0;
    damping = compose(Operation::max, {damping + cubic * finite(gradient.rate),
                                       Expression::parameter("gain", -largest_gain)});
  }
  const Stages half = motion_of(terms, dt / 2, inverse_masses, d);
  // Without the Nyquist modes, a back end has less to do for such a damping, or such stages.
  const bool removes_nyquist = half.size() > 1 || !d.environment.is_reversible();
  Stages body = half;
  body.emplace_back(stage_of(duration * b.phase + cubic * finite(gradient.phase), damping,
                             d.grid.momenta(), d, removes_nyquist));
  body.insert(body.end(), half.begin(), half.end());
  const Substep sixth{Expression::parameter("duration", dt / 6), {0}, true};
  return {d.timeline, product_of(terms, &Term::kick, sixth, d, removes_nyquist), body};
}

}  // namespace

Scheme real_time(const Description& description) {
  // Without a tolerance, what the first release could do keeps its scheme, and so its numbers.
  const bool is_free =
      description.accuracy.tolerance || description.accuracy.has_schemes_of_a_tolerance;
  const bool has_stages =
      description.hamiltonian.field != 0 || description.environment.friction != Pair{};
  if (description.order == 4 ? is_free || !description.environment.is_reversible()
                             : is_free && has_stages) {
    if (const auto inverses = inverse_masses(description))
      return (description.order == 4 ? forward_scheme : strang_scheme)(description, *inverses);
  }
  const auto terms = terms_of(description);
  const Splitting splitting = splitting_of(description.order);
  const std::vector<double>& kicks = splitting.kicks;
  const double dt = description.timeline.step_size;
  const auto kick = [&](double duration, const Expression& time) {
    return product_of(terms, &Term::kick,
                      {Expression::parameter("duration", duration), {time}, description.order == 4},
                      description);
  };
  const auto drift = [&](double start, double duration) {
    Substep substep{Expression::parameter("duration", duration), {}};
    for (const double node : splitting.nodes)
      substep.times.push_back(Expression::parameter("node", start + node * duration));
    return product_of(terms, &Term::drift, substep, description);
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
