#include <fmt/format.h>

#include <numbers>

#include "core/expression/calculus.hpp"
#include "core/expression/features.hpp"
#include "core/points.hpp"
#include "core/shifts.hpp"
#include "physics/checks.hpp"
#include "physics/equation.hpp"
#include "physics/gibbs.hpp"
#include "physics/preparation.hpp"
#include "support/errors.hpp"

namespace wigner {
namespace {

/// V or K, and the words for it.
struct Energy {
  const Expression& expression;
  AxisRange axes;
  std::string key;
  std::string_view symbol;
  std::string_view slope;
};

Energy potential_of(const Hamiltonian& h) {
  return {h.potential, position_axes, "hamiltonian.potential", "V", "force"};
}

Energy kinetic_of(const Hamiltonian& h) {
  return {h.kinetic, momentum_axes, "hamiltonian.kinetic", "K", "velocity"};
}

void require_finite_slopes(const Energy& energy, const Grid& grid, double time) {
  for (const Axis axis : {energy.axes.first, energy.axes.last}) {
    require_finite_on_grid(slope_on_grid(energy.expression, axis, grid), energy.key,
                           fmt::format("the {}", energy.slope), grid, time);
  }
}

void require_finite(const Energy& energy, const Description& description, double time) {
  const Grid& grid = description.grid;
  const Hamiltonian& h = description.hamiltonian;
  require_finite_on_grid(energy.expression, energy.key, energy.symbol, grid, time);
  if (h.dynamics == Dynamics::classical) {
    require_finite_slopes(energy, grid, time);
  } else {
    require_finite_where_shifted(energy.expression, energy.key, energy.symbol, grid, h.hbar,
                                 energy.axes, time);
  }
}

/// Even shares of the run, and a time between each two of its switches.
std::vector<double> times_to_sample(const Energy& energy, const Description& description) {
  constexpr int intervals = 8;
  constexpr std::size_t most_switches = 32;
  const Timeline& timeline = description.timeline;
  if (!energy.expression.variables().contains(Variable::time)) return {timeline.start};
  std::vector<double> times;
  for (int sample = 0; sample <= intervals; ++sample)
    times.push_back(timeline.time_at(static_cast<double>(sample) / intervals));
  const std::vector<double> switches = switch_times(energy.expression, description.region().time);
  for (std::size_t i = 1; i < std::min(switches.size(), most_switches); ++i)
    times.push_back((switches[i - 1] + switches[i]) / 2);
  return times;
}

void require_no_jump(const Energy& energy, const Description& description) {
  for (const double time : times_to_sample(energy, description)) {
    const auto point = find_jump(energy.expression, description.grid, energy.axes, time);
    if (!point) continue;
    PerAxis<double> rounded;
    for (const Axis axis : all_axes) {
      const bool is_zero = std::abs((*point)[axis]) < 1e-6 * description.grid[axis].spacing();
      rounded[axis] = is_zero ? 0 : (*point)[axis];
    }
    throw KeyError(
        energy.key,
        fmt::format(
            "{} jumps at {}, and a jump has no {} that classical dynamics could follow; smooth it, "
            "as (1 + tanh(x/a))/2 does heaviside(x), with a of two spacings or more",
            energy.symbol, describe_point(energy.expression, rounded, time), energy.slope));
  }
}

void require_valid_absorption(const Description& description, double time) {
  const std::string key = "environment.absorption";
  const Expression& given = description.environment.absorption;
  const Expression rate = substitute(given, {{Variable::time, time}});
  const double hbar = description.hamiltonian.hbar;
  const Grid& grid = description.grid;

  const auto require_not_negative = [&](const Grid& region, const std::string& remark) {
    const std::vector<double> values = tabulate(rate, region, position_axes);
    const auto [least, most] = std::ranges::minmax_element(values);
    // A rate such as 2 + tanh(x - a) - tanh(x + a) can round to just below 0.
    if (!(*least < -1e-12 * std::abs(*most))) return;
    const GridIndex index =
        unflatten(least - values.begin(), extents_of(variables_of(position_axes), region));
    throw KeyError(
        key, fmt::format("G is {:.3g} at {}, but a rate of loss cannot be negative{}. "
                         "Write max(0, ...) around it",
                         *least, describe_point(given, point_at(index, region), time), remark));
  };
  require_finite_on_grid(rate, key, "G", grid);
  require_not_negative(grid, "");
  if (description.hamiltonian.dynamics == Dynamics::classical || rate.variables().empty()) return;
  require_finite_shifted_mean(rate, key, "G", grid, hbar, position_axes);
  require_not_negative(sampled_region(grid, hbar, position_axes),
                       "; " + describe_reach(grid, hbar, position_axes));
}

/// A point after which the energy changes within one cell by far more than its slopes on the grid
/// account for, and than it does two cells away. Neither a smooth function nor a kink does that.
std::optional<GridIndex> find_unresolved_rise(const Energy& energy, Axis axis, const Grid& grid,
                                              double negligible) {
  const std::vector<double> values = tabulate(energy.expression, grid, energy.axes);
  const std::vector<double> slopes =
      tabulate(slope_on_grid(energy.expression, axis, grid), grid, energy.axes);
  const GridIndex extents = extents_of(variables_of(energy.axes), grid);
  const Index stride = axis == energy.axes.last ? 1 : extents[energy.axes.last];
  const auto rise = [&](Index cell) { return values[cell + stride] - values[cell]; };
  for (Index cell = 0; cell < std::ssize(values); ++cell) {
    const GridIndex index = unflatten(cell, extents);
    if (index[axis] < 2 || index[axis] + 3 >= extents[axis]) continue;
    const double felt = grid[axis].spacing() * (slopes[cell] + slopes[cell + stride]) / 2;
    const double nearby =
        std::max(std::abs(rise(cell - 2 * stride)), std::abs(rise(cell + 2 * stride)));
    if (std::abs(rise(cell) - felt) > 2 * nearby + negligible) return index;
  }
  return std::nullopt;
}

/// Classical dynamics knows only the slopes at the grid points, and misses a wall between them.
std::vector<Finding> check_classical_slopes(const Description& description) {
  const Hamiltonian h = description.initial_hamiltonian();
  const Grid& grid = description.grid;
  if (h.dynamics != Dynamics::classical) return {};
  const std::array energies{potential_of(h), kinetic_of(h)};
  std::vector<Finding> warnings;
  for (const Axis axis : grid.axes()) {
    const bool is_position = position_axes.contains(axis);
    const Energy& energy = energies[is_position ? 0 : 1];
    const Energy& other = energies[is_position ? 1 : 0];
    const double negligible = 1e-4 * GibbsDistribution(other.expression, grid, other.axes).range();
    const auto index = find_unresolved_rise(energy, axis, grid, negligible);
    if (!index) continue;
    warnings.push_back(
        {"wall",
         fmt::format("{0} changes within one cell at {1}, so classical dynamics misses its {2}; "
                     "spread that change over a few spacings, or raise grid.{3}.points",
                     energy.symbol, describe_point(energy.expression, point_at(*index, grid)),
                     energy.slope, name_of(axis))});
  }
  return warnings;
}

void require_ring_to_fit(const Description& description) {
  for (const auto& [index, q, p] : description.grid.freedoms()) {
    const Environment& bath = description.environment;
    if (!description.grid[p].is_discrete() ||
        (bath.diffusion[p].vanishes() && bath.friction.at(index).vanishes() &&
         description.hamiltonian.field == 0))
      continue;
    throw KeyError("initial",
                   fmt::format("this is a state on a ring, whose {} is discrete, and momentum "
                               "diffusion, friction or a field would move it off those values; "
                               "start from a packet, which stands for one in an endless lattice",
                               name_of(p)));
  }
}

}  // namespace

void require_finite_hamiltonian(const Description& description, Step step) {
  const Hamiltonian& h = description.hamiltonian;
  const double start = description.timeline.time(step);
  const double end = description.timeline.time(step + 1);
  require_finite(potential_of(h), description, start);
  if (h.potential.variables().contains(Variable::time)) {
    require_finite(potential_of(h), description, end);
  }
  require_finite_on_grid(h.kinetic, kinetic_of(h).key, "K", description.grid, start);
  require_finite(kinetic_of(h), description, start + description.timeline.step_size / 2);
}

std::vector<Finding> check_equation(const Description& description) {
  require_steppable(description);
  const Hamiltonian& h = description.hamiltonian;
  const Timeline& timeline = description.timeline;
  require_finite_hamiltonian(description, timeline.first);
  for (const Energy& energy : {potential_of(h), kinetic_of(h)}) {
    require_finite_slopes(energy, description.grid, timeline.start);
    if (h.dynamics == Dynamics::classical) require_no_jump(energy, description);
  }
  for (const Event& event : description.events) {
    if (h.dynamics == Dynamics::quantum || event.is_a_filter) continue;
    require_no_jump(
        {event.function.re, axes_of(event.function), event.key_of_function(), "the kick", "slope"},
        description);
  }
  const Energy absorption{description.environment.absorption, position_axes, "", "", ""};
  for (const double time : times_to_sample(absorption, description))
    require_valid_absorption(description, time);
  require_valid_terms(description);
  require_ring_to_fit(description);
  for (const CustomObservable& custom : description.observables.custom) {
    require_finite_on_grid(custom.weight, custom.key, "this expression", description.grid,
                           timeline.start);
  }
  std::vector<Finding> findings;
  if (!description.accuracy.is_searched) findings = check_classical_slopes(description);
  std::ranges::copy(check_steady_state(description), std::back_inserter(findings));
  return findings;
}

void require_steppable(const Description& description) {
  const bool is_of_field = description.hamiltonian.field != 0;
  if (!is_of_field && description.hamiltonian.mixed.is_number(0) &&
      description.environment.jumps.empty())
    return;
  const double frequency = turning_rate(description);
  const double angle = frequency * description.timeline.step_size;
  if (angle > std::numbers::pi / 2) {
    throw KeyError("time.step",
                   fmt::format("{} by {:.3g} radians in a step, which is more than a quarter turn; "
                               "shorten the step to about {:.3g}",
                               is_of_field ? "the field turns the momentum"
                                           : "the linear terms turn or stretch the state",
                               angle, 0.05 / frequency));
  }
}

}  // namespace wigner
