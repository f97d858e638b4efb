#include "physics/preparation.hpp"

#include <fmt/format.h>

#include <numbers>

#include "core/expression/features.hpp"
#include "core/expression/sampling.hpp"
#include "core/expression/separation.hpp"
#include "physics/events.hpp"
#include "support/errors.hpp"

namespace wigner {
namespace {

constexpr std::size_t samples = 512;

/// Calls visit(expression) for all that are sampled on the grid.
void for_each_expression(Description& d, auto visit) {
  visit(d.hamiltonian.kinetic);
  visit(d.hamiltonian.potential);
  visit(d.environment.absorption);
  const auto visit_both = [&](ComplexExpression& f) {
    visit(f.re);
    visit(f.im);
  };
  for (Jump& jump : d.environment.jumps) {
    visit_both(jump.function);
    visit(jump.rate);
  }
  std::ranges::for_each(d.environment.diffusion.values, visit);
  std::ranges::for_each(d.environment.friction, visit);
  for (Event& event : d.events) visit_both(event.function);
  for (Correlation& correlation : d.observables.correlations) {
    visit_both(correlation.later);
    visit_both(correlation.earlier);
  }
  for (CustomObservable& custom : d.observables.custom) visit(custom.weight);
  for (Component& component : d.initial) {
    if (auto* const state = std::get_if<Wavefunction>(&component.state)) visit_both(state->psi);
    if (auto* const state = std::get_if<WignerFunction>(&component.state)) visit(state->w);
    if (auto* const state = std::get_if<Equilibrium>(&component.state)) {
      visit(state->kinetic);
      visit(state->potential);
    }
  }
}

/// But for those of the events, which count only when they act.
std::vector<std::pair<std::string, Expression>> beyond_tables_of(const Description& d) {
  if (d.tables.empty()) return {};
  Expression sum = d.all_terms();
  Expression of_the_start = 0;
  for (const CustomObservable& custom : d.observables.custom) sum = sum + custom.weight;
  for (const auto& [key, name, later, earlier] : d.observables.correlations) {
    sum = sum + later.re + later.im;
    of_the_start = of_the_start + earlier.re + earlier.im;
  }
  for (const Component& component : d.initial) {
    if (const auto* const state = std::get_if<Wavefunction>(&component.state))
      of_the_start = of_the_start + state->psi.re + state->psi.im;
    if (const auto* const state = std::get_if<WignerFunction>(&component.state))
      of_the_start = of_the_start + state->w;
    if (const auto* const state = std::get_if<Equilibrium>(&component.state))
      of_the_start = of_the_start + state->potential;
  }
  const Expression is_start = compose(
      Operation::less_equal, {Variable::time, Expression::parameter("start", d.timeline.start)});
  return beyond_tables(sum + is_start * of_the_start);
}

/// That of the Hamiltonian, and those that hold initial states.
std::vector<Expression*> potentials_of(Description& d) {
  std::vector potentials{&d.hamiltonian.potential};
  for (Component& component : d.initial) {
    if (auto* const state = std::get_if<Equilibrium>(&component.state))
      potentials.push_back(&state->potential);
  }
  return potentials;
}

bool smooth_jumps(Description& d) {
  const bool is_quantum = d.hamiltonian.dynamics == Dynamics::quantum;
  PerAxis<double> widths;
  for (const Axis axis : d.grid.axes()) {
    const auto [for_spacing, for_partner] = least_widths_of_a_jump(d, axis);
    widths[axis] = std::max(for_spacing, for_partner);
  }
  bool has_changed = false;
  const auto smooth = [&](Expression& function, const SmoothingKernel& kernel) {
    const Expression before = std::exchange(function, with_smooth_steps(function, widths, kernel));
    has_changed = has_changed || function.identity() != before.identity();
  };
  smooth(d.environment.absorption, {.terms = 1});  // More would go below 0.
  for (Event& event : d.events) {
    if (!event.is_a_filter && !is_quantum) continue;
    smooth(event.function.re, {.terms = event.is_a_filter ? 1 : 3});
    smooth(event.function.im, {.terms = 1});
  }
  for (Jump& jump : d.environment.jumps) {
    smooth(jump.function.re, {.terms = 1});
    smooth(jump.function.im, {.terms = 1});
  }
  if (!is_quantum) return has_changed;
  // The waves that a kernel g takes out of a jump shift the phase by the integral of
  // (1 - g^2)/k^4, to second order in its height. This weight makes that vanish.
  constexpr SmoothingKernel kernel{.terms = 3, .last_weight = 1.2742};
  smooth(d.hamiltonian.kinetic, kernel);
  for (Expression* const potential : potentials_of(d)) smooth(*potential, kernel);
  return has_changed;
}

/// A bound on how much a drive or a pulse changes V, where its samples start below this level.
double change_below(double level, const Expression& potential, const Points& points,
                    const std::vector<double>& heights, const Description& d) {
  Region low = d.region();
  for (const Axis axis : d.grid.axes()) {
    Interval& span = low.axes[axis] = {HUGE_VAL, -HUGE_VAL};
    for (std::size_t n = 0; n < points.count; ++n) {
      const double place = points.coordinates[axis][n];
      if (heights[n] <= level) span = {std::min(span.least, place), std::max(span.most, place)};
    }
  }
  const SortedTerms terms = sort_terms(potential, {Variable::time}, variables_of(position_axes));
  const Interval bounds = bounds_of(terms.left + terms.coupled, low);
  return bounds.is_finite() ? bounds.width() : INFINITY;
}

/// Rounding times a V that is enormous would ruin the energy. Returns the height at which V starts
/// to flatten, or infinity if it is nowhere that high.
double cap(Expression& potential, const Description& d) {
  constexpr double headroom = 20;
  Points points = points_within(d.region(), samples);
  points.times.assign(samples, d.timeline.start);
  const std::vector<double> heights = evaluate_on(potential, points);
  const std::vector<double> kinetic =
      evaluate_on(d.hamiltonian.kinetic + d.hamiltonian.mixed, points);
  const auto is_number = [](double value) { return !std::isnan(value); };
  if (!std::ranges::all_of(heights, is_number) || !std::ranges::all_of(kinetic, is_number))
    return INFINITY;
  std::vector<double> sorted = heights;
  std::ranges::sort(sorted);
  const auto [least, most] = std::ranges::minmax(kinetic);
  const double bottom = sorted.front();
  const double climb = std::max(most - least, sorted[samples / 4] - bottom);
  if (!(sorted.back() - bottom > 3 * headroom * climb)) return INFINITY;
  const double height =
      headroom * std::max(climb, change_below(bottom + climb, potential, points, heights, d));
  if (!std::isnormal(height) || !(sorted.back() - bottom > 3 * height)) return INFINITY;

  // u/(1 + u^8)^(1/8) is u to a part in 10^11 as far as the momentum box can climb.
  using enum Operation;
  const Expression base = Expression::parameter("bottom of V", bottom);
  const Expression unit = Expression::parameter("cap of V", height);
  const Expression u = compose(min, {(potential - base) / unit, 1e3});
  const Expression divisor = compose(power, {1 + compose(power, {compose(max, {u, 0}), 8}), 0.125});
  potential = base + unit * u / divisor;
  return bottom + height / 3;
}

void sort_out(std::vector<double>& times, const Timeline& timeline) {
  const double margin = margin_of_cuts(timeline);
  std::ranges::sort(times);
  const auto repeats =
      std::ranges::unique(times, [&](double a, double b) { return b - a < 4 * margin; });
  times.erase(repeats.begin(), repeats.end());
}

/// The switches, and the ends of equal parts of whatever is shorter than two steps of the config.
std::vector<double> cuts_of(const Description& d) {
  const Timeline& timeline = d.timeline;
  const Expression sum = d.all_terms();
  if (!sum.variables().contains(Variable::time)) return {};
  const double margin = margin_of_cuts(timeline);
  const auto require_few = [](std::size_t count) {
    if (count <= most_features) return;
    throw KeyError("time.end",
                   fmt::format("H switches or pulses more than the limit of {} times by then; end "
                               "sooner, or set accuracy.tolerance = \"off\"",
                               most_features));
  };
  std::vector<double> cuts = switch_times(sum, d.region().time);
  require_few(cuts.size());
  std::vector<double> ends = cuts;
  ends.insert(ends.end(), {timeline.start, timeline.end});
  sort_out(ends, timeline);

  std::vector<Interval> pieces;
  for (std::size_t i = 1; i < ends.size(); ++i) {
    if (!cuts.empty()) pieces.push_back({ends[i - 1], ends[i]});
    for (const double share : {0.31, 0.53, 0.67}) {
      Region line = d.region();
      for (Interval& axis : line.axes.values) axis = {axis.at(share), axis.at(share)};
      const Region part{line.axes, {ends[i - 1] + margin, ends[i] - margin}};
      for (const Region& piece : pieces_of_peaks(sum, line, part)) pieces.push_back(piece.time);
    }
    require_few(pieces.size() / 4);
  }
  const Step joined = d.accuracy.steps_joined;
  const Step parts = 2 * timeline.substeps / joined;
  for (const Interval& piece : pieces) {
    if (piece.width() * static_cast<double>(joined) >= 2 * timeline.row_step()) continue;
    for (Step part = 0; part <= parts; ++part)
      cuts.push_back(piece.at(static_cast<double>(part) / static_cast<double>(parts)));
  }
  return cuts;
}

}  // namespace

Description prepared(Description description) {
  Description& d = description;
  Preparation& done = d.preparation;
  if (std::exchange(done.is_done, true)) return d;
  done.beyond_tables = beyond_tables_of(d);
  done.cuts = times_of_events(d);
  if (d.accuracy.tolerance) {
    std::ranges::copy(cuts_of(d), std::back_inserter(done.cuts));
    done.has_smoothed_jumps = smooth_jumps(d);
    for (CustomObservable& custom : d.observables.custom)
      custom.weight = band_limited(custom.weight, d);
    for (auto& [key, name, later, earlier] : d.observables.correlations)
      later = {band_limited(later.re, d), band_limited(later.im, d)};
  }
  sort_out(done.cuts, d.timeline);
  Region sampled = d.region();
  for (const Axis axis : d.grid.axes()) {
    const double reach =
        d.hamiltonian.hbar * d.grid[partner_of(axis)].highest_wave() + d.grid[axis].length() / 2;
    sampled.axes[axis] = {d.grid[axis].min - reach, d.grid[axis].max + reach};
  }
  for_each_expression(d, [&](Expression& function) {
    if (!function.variables().empty()) function = without_overflow(function, sampled);
  });
  if (d.accuracy.tolerance) {
    for (Expression* const potential : potentials_of(d))
      done.cap = std::min(done.cap, cap(*potential, d));
  }
  return d;
}

/// A kick samples V on the points of x, and on those shifted by multiples of pi hbar over the
/// length of the momentum box. What is sharper than those shifts wraps round that box, and heats.
JumpWidths least_widths_of_a_jump(const Description& description, Axis axis) {
  const Hamiltonian& h = description.hamiltonian;
  const double shift = std::numbers::pi * h.hbar / description.grid[partner_of(axis)].length();
  return {1.5 * description.grid[axis].spacing(),
          h.dynamics == Dynamics::quantum ? 2.1 * shift : 0};
}

Expression band_limited(const Expression& weight, const Description& description) {
  // The transform of this kernel falls to a half at the highest mode.
  const Grid& grid = description.grid;
  const int order = description.accuracy.order_of_edges;
  PerAxis<double> widths;
  for (const Axis axis : grid.axes()) {
    // Between discrete momenta there is nothing to integrate.
    widths[axis] = grid[axis].is_discrete()
                       ? 0
                       : 2 * std::sqrt(order) / std::numbers::pi * grid[axis].spacing();
  }
  return with_smooth_steps(weight, widths, {.terms = order, .takes_kinks = true});
}

namespace {

double largest_recoil(Axis axis, const Description& d) {
  double wave = 0;
  for (const Jump& jump : d.environment.jumps) {
    if (d.hamiltonian.dynamics == Dynamics::classical || jump.rate.vanishes()) continue;
    wave = std::max(wave, highest_frequency(jump.function.re + jump.function.im,
                                            coordinate(partner_of(axis)), d.region()));
  }
  return d.hamiltonian.hbar * wave;
}

}  // namespace

double recoil_along(Axis axis, const Description& description) {
  const AxisGrid& box = description.grid[axis];
  const double recoil = largest_recoil(axis, description);
  return !box.is_periodic() && recoil > box.length() / 16 ? recoil : 0;
}

double tolerance_of_grid(const Description& description) {
  const double rounding = description.compute.precision == Precision::float32 ? 1e-7 : 2e-16;
  const double steps = std::clamp(static_cast<double>(description.timeline.steps), 300.0, 1e5);
  // What a large recoil has thrown far is spread thinly, and weighs more in the mean squares.
  constexpr double cells_of_a_state = 4;
  double cells = cells_of_a_state;
  for (const Axis axis : description.grid.axes())
    cells = std::max(cells, largest_recoil(axis, description) / description.grid[axis].spacing());
  const double share = std::max(std::pow(cells_of_a_state / cells, 2), 1e-4);
  return std::max(share * description.accuracy.tolerance.value_or(1), rounding * steps);
}

double margin_of_cuts(const Timeline& timeline) {
  return 1e-13 * std::max(std::abs(timeline.start), std::abs(timeline.end));
}

bool has_period_of(Axis axis, const Expression& function, const Description& description) {
  const Points points = points_within(description.region(), samples);
  const auto moved = [&](double periods) {
    return substitute(function,
                      {{coordinate(axis),
                        coordinate(axis) + Expression(periods * description.grid[axis].length())}});
  };
  // The period may be typed with as few as seven digits.
  const double rounding = 1e-5 * largest_on(function, points);
  return largest_on(moved(1) - function, points) <= rounding &&
         largest_on(moved(-1) - function, points) <= rounding;
}

}  // namespace wigner
