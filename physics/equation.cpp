#include "physics/equation.hpp"

#include <limits>
#include <numbers>

#include "core/expression/calculus.hpp"
#include "core/expression/separation.hpp"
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

std::vector<Term> terms_of(const Description& d) {
  return {potential_energy(d), kinetic_energy(d), mixed_energy(d), mean_field_energy(d),
          diffusion(d),        absorption(d),     friction(d),     magnetic_field(d),
          linear_jumps(d),     other_jumps(d)};
}

Linear linear_parts_of(std::span<const Term> terms) {
  Linear all;
  for (const Term& term : terms) {
    if (!term.linear) {
      all.is_all = all.is_all && !term.drift && !term.sheared;
      continue;
    }
    const auto [parts, is_all] = term.linear();
    all.parts.insert(all.parts.end(), parts.begin(), parts.end());
    all.is_all = all.is_all && is_all;
  }
  const auto changes = [](const LinearPart& part) { return !part.factor.variables().empty(); };
  if (std::ranges::any_of(all.parts, is_slanted, &LinearPart::diffusion))
    all.is_all = all.is_all && std::ranges::none_of(all.parts, changes);
  return all;
}

std::vector<ShearedPart> sheared_parts_of(std::span<const Term> terms) {
  std::vector<ShearedPart> parts;
  for (const Term& term : terms) {
    if (term.sheared) std::ranges::move(term.sheared(), std::back_inserter(parts));
  }
  return parts;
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
Multiply stage_of(const Expression& phase, const Expression& damping, AxisRange spectral,
                  const Description& d, bool removes_nyquist) {
  Multiply stage{spectral, phase, damping};
  if (removes_nyquist || d.preparation.has_smoothed_jumps) stage = without_nyquist(stage, d.grid);
  stage.damping = stage.damping + window_damping(d.grid, spectral);
  return stage;
}

/// Backwards in time a damping becomes a gain, which is limited so that rounding cannot grow. The
/// limit touches ever fewer modes as the step shrinks, so the order stays.
Multiply stage_of(const Exponent& exponent, const Substep& substep, AxisRange spectral,
                  const Description& d, bool removes_nyquist = false) {
  constexpr double largest_gain = 0.25;
  Expression damping = substep.duration * exponent.rate;
  if (substep.duration.value() < 0 && !d.environment.is_reversible() && !damping.is_number(0))
    damping = compose(Operation::max, {damping, -largest_gain});
  return stage_of(exponent.phase, damping, spectral, d, removes_nyquist);
}

Multiply kick_of(std::span<const Term> terms, const Substep& substep, const Description& d,
                 bool removes_nyquist = false) {
  Multiply kick =
      stage_of(sum_of(terms, &Term::kick, substep), substep, d.grid.momenta(), d, removes_nyquist);
  if (d.mean_field) kick.field_delay = substep.times.front().value();
  return kick;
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

/// Each part for the first duration, and then in the opposite order for the second.
Stages sheared_and_linear(const std::vector<ShearedPart>& sheared, const LinearParts& linear,
                          double delay, const Pair& durations, const Description& d) {
  const auto stages_of = [&](const ShearedPart& part, double duration) -> Stages {
    const Substep substep{Expression::parameter("duration", duration),
                          {Expression::parameter("delay", delay)}};
    const AxisRange kept =
        part.shear.moved == position_axes ? d.grid.momenta() : d.grid.positions();
    return {part.shear.stage(d.grid), stage_of(part.exponent(substep), substep, kept, d),
            part.shear.reversed().stage(d.grid)};
  };
  Stages stages = linear_turn(linear, delay, durations[0] + durations[1], d);
  for (const ShearedPart& part : sheared) {
    const bool is_innermost = stages.empty();
    const Stages before = stages_of(part, durations[0] + (is_innermost ? durations[1] : 0));
    stages.insert(stages.begin(), before.begin(), before.end());
    if (!is_innermost) std::ranges::copy(stages_of(part, durations[1]), std::back_inserter(stages));
  }
  return stages;
}

/// With B = i phase - rate the exponent of the kicks per unit time, and A that of all else, the
/// commutator [B, [A, B]]/2 is i (dB/dq) (dB/dtheta)/m - Dx (dB/dq)^2, where 1/m and Dx are
/// matrices over the freedoms. It is diagonal in the kick. The rest of A is of first order in d/dq
/// and in d/dtheta, and adds nothing.
Exponent force_gradient(const Exponent& b, const LinearParts& linear, const Expression& delay,
                        const Grid& grid) {
  const Matrix<2> inverse_masses = rates_at(linear, delay).block(0, 2);
  const Matrix<2> spread = diffusion_at(linear, delay).block(0, 0);
  std::array<Exponent, 2> along_q;
  std::array<Exponent, 2> along_theta;
  for (const auto& [index, q, p] : grid.freedoms()) {
    along_q.at(index) = {derivative(b.phase, coordinate(q)), derivative(b.rate, coordinate(q))};
    const Expression is_signed = compose(Operation::equal, {nyquist_wave(p), 0});  // It is odd.
    along_theta.at(index) = {derivative(b.phase, wave_number(p)),
                             derivative(b.rate, wave_number(p)) * is_signed};
  }
  Exponent sum;
  for (const auto& [i, q, own] : grid.freedoms()) {
    const auto& [phase, rate] = along_q.at(i);
    for (const auto& [j, other, p] : grid.freedoms()) {
      const std::string name = label_of(q) + label_of(other);
      if (!inverse_masses[i][j].is(0)) {
        const Expression factor = inverse_masses[i][j].expression("1/mass " + name);
        const Exponent& theta = along_theta.at(j);
        sum = {sum.phase + factor * (rate * theta.rate - phase * theta.phase),
               sum.rate - factor * (phase * theta.rate + rate * theta.phase)};
      }
      if (spread[i][j].is(0)) continue;
      const Expression factor = spread[i][j].expression("Dx " + name);
      const Exponent& second = along_q.at(j);
      sum = {sum.phase + 2 * factor * phase * second.rate,
             sum.rate + factor * (rate * second.rate - phase * second.phase)};
    }
  }
  return sum;
}

/// All but the kicks, where that is linear.
Stages motion_of(const LinearParts& linear, double delay, double duration, const Description& d) {
  Stages stages = linear_motion(linear, delay, duration, d);
  for (Stage& stage : stages) {
    auto* const drift = std::get_if<Multiply>(&stage);
    if (drift != nullptr && drift->spectral == d.grid.positions())
      *drift = stage_of(drift->phase, drift->damping, drift->spectral, d, false);
  }
  return stages;
}

/// Chin's scheme 4A: kicks for 1/6, 2/3 and 1/6 of the step, with the force gradient in the second.
Scheme forward_scheme(std::span<const Term> terms, const LinearParts& linear,
                      const Description& d) {
  const double dt = d.timeline.step_size;
  const auto finite = [](const Expression& value) {
    return compose(Operation::choose, {compose(Operation::is_finite, {value}), value, 0});
  };

  const Expression middle = Expression::parameter("delay", dt / 2);
  const Exponent b = sum_of(terms, &Term::kick, {1, {middle}, true});
  const Exponent gradient = force_gradient(b, linear, middle, d.grid);
  const Expression duration = Expression::parameter("duration", 2 * dt / 3);
  const Expression cubic = Expression::parameter("dt^3/36", dt * dt * dt / 36);
  Expression damping = duration * b.rate;
  if (!d.environment.is_reversible()) {
    // Far from the state the gradient may outweigh the damping. Position diffusion makes it a gain.
    const Matrix<5> spread = diffusion_at(linear, middle);
    const double largest_gain = spread[0][0].is(0) && spread[1][1].is(0) ? 0 : 0.05;
    damping = compose(Operation::max, {damping + cubic * finite(gradient.rate),
                                       Expression::parameter("gain", -largest_gain)});
  }

  Stages body = motion_of(linear, 0, dt / 2, d);
  const bool is_constant = std::ranges::all_of(
      linear, [](const LinearPart& part) { return part.factor.variables().empty(); });
  const Stages second_half = is_constant ? body : motion_of(linear, dt / 2, dt / 2, d);
  // Without the Nyquist modes, a back end has less to do for such a damping, or such stages.
  const bool removes_nyquist = body.size() > 1 || !d.environment.is_reversible();
  body.emplace_back(stage_of(duration * b.phase + cubic * finite(gradient.phase), damping,
                             d.grid.momenta(), d, removes_nyquist));
  body.insert(body.end(), second_half.begin(), second_half.end());
  const Substep sixth{Expression::parameter("duration", dt / 6), {0}, true};
  return {d.timeline, kick_of(terms, sixth, d, removes_nyquist), merged(body)};
}

/// A chain of kicks and drifts. Any other stages cut each drift in two. The cuts fall so that the
/// step is a chain of first-order steps (kick, drift, others) and their mirror images, which keeps
/// the order of the splitting. Only the drifts advance the time.
Scheme chain_scheme(std::span<const Term> terms, const LinearParts& linear, bool is_free,
                    const Description& d) {
  const Splitting splitting = splitting_of(d.order);
  const std::vector<double>& kicks = splitting.kicks;
  const std::vector<ShearedPart> sheared = sheared_parts_of(terms);
  const double dt = d.timeline.step_size;

  const auto kick = [&](double duration, const Expression& time) {
    const bool has_all_diffusion = is_free || d.order == 4;
    return kick_of(terms, {Expression::parameter("duration", duration), {time}, has_all_diffusion},
                   d);
  };
  const auto drift = [&](double start, double duration) {
    Substep substep{Expression::parameter("duration", duration), {}};
    for (const double node : splitting.nodes)
      substep.times.push_back(Expression::parameter("node", start + node * duration));
    return stage_of(sum_of(terms, &Term::drift, substep), substep, d.grid.positions(), d);
  };

  Stages body;
  double before_cut = kicks.front() * dt;
  double now = 0;
  for (std::size_t i = 0; i < splitting.drifts.size(); ++i) {
    const double duration = splitting.drifts[i] * dt;
    const Stages others = is_free ? sheared_and_linear(sheared, linear, now + before_cut,
                                                       {before_cut, duration - before_cut}, d)
                                  : other_stages(terms, duration);
    body.emplace_back(drift(now, others.empty() ? duration : before_cut));
    body.insert(body.end(), others.begin(), others.end());
    if (!others.empty()) body.emplace_back(drift(now + before_cut, duration - before_cut));
    now += duration;
    before_cut += kicks[i + 1] * dt - duration;
    if (i + 2 < kicks.size())
      body.emplace_back(kick(kicks[i + 1] * dt, Expression::parameter("delay", now)));
  }
  return {d.timeline, kick(kicks.front() * dt, 0), merged(body)};
}

/// Without a tolerance, what the first release could do keeps its scheme, and so its numbers.
bool may_take_any_scheme(const Description& d) {
  const Environment& bath = d.environment;
  const auto is_constant = [](const Expression& rate) { return rate.variables().empty(); };
  return d.accuracy.tolerance || d.accuracy.has_schemes_of_a_tolerance ||
         (d.order == 4 && !bath.is_reversible()) || !d.hamiltonian.mixed.is_number(0) ||
         d.mean_field || !bath.jumps.empty() || bath.bath != Bath::high_temperature ||
         !std::ranges::all_of(bath.friction, is_constant) ||
         !std::ranges::all_of(bath.diffusion.values, is_constant);
}

Scheme scheme_of(const Description& d) {
  const std::vector<Term> terms = terms_of(d);
  if (!may_take_any_scheme(d)) return chain_scheme(terms, {}, false, d);
  const auto [linear, is_all] = linear_parts_of(terms);
  // The gradient of a mean field would need its response to the density.
  if (is_all && d.order == 4 && !d.mean_field) return forward_scheme(terms, linear, d);
  if (is_all && d.order == 2) {
    // Its kicks remove the Nyquist modes, which lets a back end merge them with the other stages.
    const double dt = d.timeline.step_size;
    if (const Stages body = motion_of(linear, 0, dt, d); body.size() > 1) {
      const Substep half{Expression::parameter("duration", dt / 2), {0}, true};
      return {d.timeline, kick_of(terms, half, d, true), body};
    }
  }
  return chain_scheme(terms, linear, true, d);
}

}  // namespace

Expression Substep::mean_of(const Expression& function) const {
  if (!function.variables().contains(Variable::time)) return function;
  Expression sum = 0;
  for (const Expression& time : times) sum = sum + delayed(function, time);
  return sum / static_cast<double>(times.size());
}

Scheme real_time(const Description& description) {
  Scheme scheme = scheme_of(description);
  const auto* const first = std::get_if<Multiply>(&scheme.body.front());
  if (first != nullptr && first->spectral == momentum_axes &&
      !first->variables().contains(Variable::time)) {
    scheme.after_opening = *first;
    scheme.body.erase(scheme.body.begin());
  }
  if (description.mean_field) scheme.field = {*description.mean_field, field_grid(description)};
  return scheme;
}

Linear linear_parts_of(const Description& description) {
  return linear_parts_of(terms_of(description));
}

/// Where the box has grown for a shear of the share s of its aspect, the state takes sqrt(1 - s^2)
/// of it. A slanted diffusion may wrap round the box, and is weak.
Room room_for_shears(const Description& description) {
  const Grid& grid = description.grid;
  Room room;
  if (std::ranges::any_of(flow_of_linear_jumps(description), is_slanted, &LinearPart::diffusion))
    room.wave.values.fill(1.1);
  const Term mixed = mixed_energy(description);
  for (const ShearedPart& part : sheared_parts_of({&mixed, 1})) {
    for (const auto& [index, q, p] : grid.freedoms()) {
      const double share =
          part.shear.slopes[index][index].number() * grid[p].length() / grid[q].length();
      room.box[q] = std::max(room.box[q], 1 / std::sqrt(1 - share * share));
      room.wave[p] = std::max(room.wave[p], room.box[q]);
    }
  }
  return room;
}

std::vector<Flow> flows_of(const Description& description) {
  std::vector<Flow> flows;
  for (const Term& term : terms_of(description)) {
    if (term.flows) std::ranges::move(term.flows(), std::back_inserter(flows));
  }
  return flows;
}

Scheme imaginary_time(const Hamiltonian& h, const Grid& grid, const Timeline& timeline) {
  const auto cooling = [&](const Expression& energy, AxisRange axes, AxisRange spectral,
                           double fraction) {
    const Expression beta = Expression::parameter("duration", fraction * timeline.step_size);
    return Multiply{.spectral = spectral,
                    .phase = 0,
                    .damping = beta * shifted_mean(energy, grid, h.hbar, axes) +
                               window_damping(grid, spectral)};
  };
  Scheme scheme{timeline, cooling(h.potential, position_axes, grid.momenta(), 0.5), {}};
  const auto parts = split_sum(h.kinetic, variables_of(Axis::p_x), variables_of(Axis::p_y));
  if (h.field == 0 || !parts) {
    scheme.body = {cooling(h.kinetic, momentum_axes, grid.positions(), 1)};
    return scheme;
  }

  // p_y is canonical beside p_x - B y, and p_x beside p_y + B x.
  const auto add = [&](std::size_t index, double fraction) {
    Matrix<2> slopes;
    slopes[1 - index][index] = index == 0 ? h.field : -h.field;
    const Shear gauge = Shear::about_center(momentum_axes, slopes, grid);
    const Expression& energy = index == 0 ? parts->left : parts->right;
    scheme.body.insert(scheme.body.end(),
                       {gauge.stage(grid), cooling(energy, momentum_axes, position_axes, fraction),
                        gauge.reversed().stage(grid)});
  };
  add(1, 0.5);
  add(0, 1);
  add(1, 0.5);
  scheme.body = merged(scheme.body);
  return scheme;
}

}  // namespace wigner
