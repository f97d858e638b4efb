// The types "thermal" and "ground".

#include <limits>

#include "core/points.hpp"
#include "core/shifts.hpp"
#include "initial/self_consistent.hpp"
#include "initial/wave_grid.hpp"
#include "physics/gibbs.hpp"

namespace wigner::initial {
namespace {

/// V or K as the state sees it, and what to say if it does not confine.
struct Energy {
  Expression expression;
  AxisRange axes;
  std::string key;
  std::string_view symbol;
  std::string remedy;
};

std::array<Energy, 2> energies_of(const Equilibrium& equilibrium, const Context& context) {
  const std::string key = context.key("potential");
  return {Energy{equilibrium.potential, position_axes, key, "V",
                 fmt::format("Set {} to a potential that rises on all sides", key)},
          Energy{equilibrium.kinetic, momentum_axes, "hamiltonian.kinetic", "K",
                 "Use a kinetic energy that rises on all sides"}};
}

/// Returns the least value on the grid, which must not lie on its edge.
double require_minimum_inside(const Energy& energy, const Grid& grid) {
  const GibbsDistribution gibbs(energy.expression, grid, energy.axes);
  for (const Axis axis : grid.axes()) {
    const auto index = energy.axes.contains(axis) && !grid[axis].is_periodic()
                           ? gibbs.lowest_on_edge(axis)
                           : std::nullopt;
    if (!index) continue;
    throw KeyError(
        energy.key,
        fmt::format("{} does not confine the state: it is lowest on the edge of the box in {}, "
                    "with {:.4g} at {}. {}, or put the box round its well",
                    energy.symbol, name_of(axis), gibbs.lowest(),
                    describe_point(energy.expression, point_at(*index, grid)), energy.remedy));
  }
  return gibbs.lowest();
}

/// Whether a point of the energy's axes lies outside the box, once that is widened by this factor.
Expression outside_box(const Energy& energy, const Grid& grid, double factor = 1) {
  Expression is_outside = 0;
  for (const Axis axis : grid.axes()) {
    if (!energy.axes.contains(axis) || grid[axis].is_periodic()) continue;
    const double margin = (factor - 1) * (grid[axis].max - grid[axis].min) / 2;
    is_outside = is_outside +
                 compose(Operation::less, {coordinate(axis), grid[axis].min - margin}) +
                 compose(Operation::less, {grid[axis].max + margin, coordinate(axis)});
  }
  return is_outside;
}

/// The least energy outside the box, once that is widened by this factor.
double lowest_beyond(double factor, const Energy& energy, const Grid& grid) {
  Grid region = grid;
  for (const Axis axis : grid.axes()) {
    const double margin = (factor - 0.5) * (grid[axis].max - grid[axis].min);
    region[axis] = {grid[axis].min - margin, grid[axis].max + margin, 512};
  }
  const Expression counts =
      outside_box(energy, grid, factor) * compose(Operation::is_finite, {energy.expression});
  return std::ranges::min(tabulate(
      compose(Operation::choose, {counts, energy.expression, HUGE_VAL}), region, energy.axes));
}

/// If the energy is no higher far from the box than near it, no box holds a thermal state.
void require_rising(const Energy& energy, double thermal_energy, const Grid& grid) {
  const double near = lowest_beyond(2, energy, grid);
  if (std::isinf(near) || lowest_beyond(8, energy, grid) > near + thermal_energy / 10) return;
  throw KeyError(
      energy.key,
      fmt::format("{} does not confine the thermal state: it does not rise beyond the box, so the "
                  "state would reach the edge of any. {}, or lower the temperature",
                  energy.symbol, energy.remedy));
}

/// Cooling weighs each mode by the mean of the energy at its two shifted points. A mode for which
/// that lies below the bottom of the well would outgrow the state. This gives the fault, if so.
std::optional<KeyError> escape_of(const Energy& energy, double lowest, const Context& context) {
  const Grid& grid = context.grid;
  const double hbar = context.hamiltonian.hbar;
  const Expression is_outside = outside_box(energy, grid);

  // This search is over the positions alone, and mostly spares the one over all modes.
  const Grid region = sampled_region(grid, hbar, energy.axes);
  const std::vector<double> outside = tabulate(
      compose(Operation::choose, {is_outside, energy.expression, lowest}), region, energy.axes);
  const auto deepest = std::ranges::min_element(outside);
  if (!(*deepest < lowest)) return std::nullopt;

  const Expression mean = shifted_mean(energy.expression, grid, hbar, energy.axes);
  const Expression escapes = substitute(is_outside, shift(grid, hbar, energy.axes, +1)) *
                             compose(Operation::less, {mean, lowest});
  if (!holds_anywhere(escapes, grid)) return std::nullopt;

  const GridIndex index =
      unflatten(deepest - outside.begin(), extents_of(variables_of(energy.axes), region));
  return KeyError(energy.key,
                  fmt::format("{} does not confine the state: it falls to {:.4g} at {}, "
                              "below the bottom of its well; {}. {}, or {}",
                              energy.symbol, *deepest,
                              describe_point(energy.expression, point_at(index, region)),
                              describe_reach(grid, hbar, energy.axes), energy.remedy,
                              shorter_reach(energy.axes)));
}

/// Between the points of the grid too.
double bottom_of(const Energy& energy, Grid grid) {
  const Index points = grid.has(Axis::y) ? 2048 : 65536;
  for (const Axis axis : grid.axes()) grid[axis] = {grid[axis].min, grid[axis].max, points};
  return std::ranges::min(tabulate(energy.expression, grid, energy.axes));
}

bool is_a_wave(const Equilibrium& equilibrium, const Context& context) {
  return equilibrium.thermal_energy == 0 && context.hamiltonian.field == 0;
}

Expression above_its_minimum(const Energy& energy, const Grid& grid) {
  const double lowest = GibbsDistribution(energy.expression, grid, energy.axes).lowest();
  return energy.expression - Expression::parameter(fmt::format("least {}", energy.symbol), lowest);
}

/// Levels count over all wells, so one whose energy reaches a well beyond the box is looked for
/// again in a box that holds that too. Returns whether that has built the state.
bool build_among_all_wells(const Equilibrium& equilibrium, double energy, const Context& context,
                           State& state) {
  const auto wells = wells_of(equilibrium, energy, context);
  const PerAxis<Interval> box = context.run.region().axes;
  const auto sticks_out = [&](Axis axis) {
    return position_axes.contains(axis) &&
           box[axis].hull((*wells)[axis]).width() > box[axis].width();
  };
  if (!wells || std::ranges::none_of(context.grid.axes(), sticks_out)) return false;

  Grid grid = context.grid;
  const PerAxis<Interval> needed = box_of_levels(equilibrium, energy, context);
  for (const Axis axis : grid.axes()) {
    const Interval span = box[axis].hull(needed[axis]);
    if (!grid[axis].is_periodic())
      std::tie(grid[axis].min, grid[axis].max) = std::tie(span.least, span.most);
  }
  const Context wider{grid, context.hamiltonian, context.table, context.listener, context.run};
  const WaveGrid h(equilibrium, wider);
  const Wave wave = eigenstate_of(h, equilibrium.level, wider).first;
  GridProblem problem(context.grid);
  const PerAxis<Interval> support = h.support_of(wave, context.noticeable_height() / 2);
  for (const auto& [index, q, p] : grid.freedoms()) {
    const Interval span = box[q].hull(support[q]);
    if (span.width() > box[q].width()) problem.needs_box(q, span.at(-0.1), span.at(1.1));
  }
  if (problem.lacks_box()) context.refuse("the eigenstate lies beyond the box", problem);
  build(h.function_of(wave), context, state);
  return true;
}

/// For what cooling cannot single out.
void build_from_a_wave(const Equilibrium& equilibrium, const Context& context, State& state) {
  const WaveGrid h(equilibrium, context);
  const auto [wave, energy] = context.run.mean_field ? std::pair(condensate_in(h, context), 0.0)
                                                     : eigenstate_of(h, equilibrium.level, context);
  const Energy potential = energies_of(equilibrium, context).front();
  const double threshold = lowest_beyond(8, potential, context.grid);
  const bool levels_off = threshold < lowest_beyond(2, potential, context.grid) + energy / 100;
  if (equilibrium.level > 0 && levels_off && threshold > h.least_potential &&
      h.least_potential + energy >= threshold) {
    throw KeyError(
        context.key("level"),
        fmt::format("this level lies above {:.6g}, where V levels off, so it is not bound "
                    "in this box; take a lower one, or widen the box",
                    threshold));
  }
  if (equilibrium.level == 0 ||
      !build_among_all_wells(equilibrium, h.least_potential + energy, context, state))
    build(h.function_of(wave), context, state);
  require_all_wells(equilibrium, context, state);
  if (context.run.accuracy.is_a_companion) return;
  const GridProblem problem =
      check_grid(state.project(), context.grid, context.noticeable_height());
  if (problem.lacks_box()) context.refuse("the eigenstate outgrows the box", problem);
}

}  // namespace

void check(const Equilibrium& equilibrium, const Context& context) {
  for (const Energy& energy : energies_of(equilibrium, context)) {
    require_finite_on_grid(energy.expression, energy.key, energy.symbol, context.grid);
    if (equilibrium.level > 0 && energy.axes == position_axes &&
        wells_of(equilibrium,
                 std::ranges::min(tabulate(energy.expression, context.grid, energy.axes)), context))
      continue;
    const double lowest = require_minimum_inside(energy, context.grid);
    if (!equilibrium.is_quantum) continue;
    require_finite_shifted_mean(energy.expression, energy.key, energy.symbol, context.grid,
                                context.hamiltonian.hbar, energy.axes);
    auto fault = escape_of(energy, lowest, context);
    // The other well of a tilted pair may lie between the lowest point of the grid and the bottom.
    if (fault && is_a_wave(equilibrium, context))
      fault = escape_of(energy, bottom_of(energy, context.grid), context);
    if (fault) throw KeyError(*fault);
  }
}

void build(const Equilibrium& equilibrium, const Context& context, State& state,
           const Backend& backend) {
  const Grid& grid = context.grid;
  const auto [potential, kinetic] = energies_of(equilibrium, context);
  const bool is_ground = equilibrium.thermal_energy == 0;
  const double beta =
      is_ground ? std::numeric_limits<double>::infinity() : 1 / equilibrium.thermal_energy;

  const auto escapes = [&](const Energy& energy) {
    const double lowest = GibbsDistribution(energy.expression, grid, energy.axes).lowest();
    return escape_of(energy, lowest, context).has_value();
  };
  if (is_a_wave(equilibrium, context) &&
      (equilibrium.level > 0 || context.run.mean_field || escapes(potential) || escapes(kinetic))) {
    build_from_a_wave(equilibrium, context, state);
    return;
  }
  Cooling cooling;
  const auto build_in = [&, &of_positions = potential,
                         &of_momenta = kinetic](const Expression& field) {
    Energy whole = of_positions;
    whole.expression = whole.expression + field;
    const auto weight = [&](const Energy& energy) {
      return compose(Operation::exp,
                     {Expression::parameter("-beta", -beta) * above_its_minimum(energy, grid)});
    };
    if (equilibrium.is_quantum) {
      cooling = cool(of_momenta.expression, whole.expression, beta, context, state, backend);
    } else {
      state.fill(weight(whole) * weight(of_momenta));
    }
  };
  context.run.mean_field ? settle(context, state, build_in) : build_in(0);
  if (cooling.is_degenerate && is_a_wave(equilibrium, context)) {
    build_from_a_wave(equilibrium, context, state);
    return;
  }
  const CellSums sums = state.project();
  normalise(state, sums.total);
  require_all_wells(equilibrium, context, state);

  const GridProblem gross = check_grid(sums, grid, context.noticeable_height());
  if (gross.lacks_box()) {
    if (!is_ground && (gross.lacks_box(Axis::x) || gross.lacks_box(Axis::y))) {
      require_rising(potential, equilibrium.thermal_energy, grid);
    }
    context.refuse(fmt::format("the {} state outgrows the box", is_ground ? "ground" : "thermal"),
                   gross);
  }
  // Under a tolerance the grid need be no better for this state than for any other.
  const std::optional<double> tolerance = context.run.accuracy.tolerance;
  GridProblem problem = tolerance ? gross : check_grid(sums, grid, cooling_tolerance(context.run));
  const double purity = purity_of(sums, grid, context.hamiltonian.hbar);
  if (cooling.is_degenerate) {
    for (const DegreeOfFreedom& freedom : grid.freedoms()) {
      check_coherence(freedom.position, marginal_of(freedom.position, sums, grid), grid,
                      context.hamiltonian.hbar, context.noticeable_height(), problem);
    }
    context.refuse(fmt::format("the lowest levels are nearly degenerate, so cooling cannot single "
                               "out a ground state: the purity stays at {:.3g}. Change {} to part "
                               "them, or start from a warmer state or a wavefunction",
                               purity, potential.key),
                   problem);
  }

  context.warn(problem);
  if (cooling.error > std::max(tolerance.value_or(0) / 2, cooling_tolerance(context.run))) {
    context.warn(
        fmt::format(
            "cooling reached a relative error of {:.2g} only; smooth any jump or steep wall in {}",
            cooling.error, potential.key),
        poor_cooling);
  } else if (is_ground && !tolerance && !problem.fails() &&
             std::abs(purity - 1) > cooling_tolerance(context.run)) {
    context.warn(fmt::format(
        "on this grid the ground state has the purity {:.9g}, and not 1; add points on every axis",
        purity));
  }
}

}  // namespace wigner::initial
