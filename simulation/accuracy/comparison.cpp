#include "simulation/accuracy/comparison.hpp"

#include "core/expression/features.hpp"
#include "physics/preparation.hpp"

namespace wigner::accuracy {
namespace {

/// With fewer steps than this, a longer one leaves too much of the run unchecked.
constexpr Step fewest_steps_to_join = 16;

/// Along each axis, whether the state meets a jump or a kink, or starts with one.
PerAxis<bool> roughness_of(const Trial& main) {
  const Description& run = main.description;
  Expression sum = with_events(run);
  for (const Component& component : run.initial) {
    if (const auto* const state = std::get_if<Wavefunction>(&component.state))
      sum = sum + state->psi.re + state->psi.im;
    if (const auto* const state = std::get_if<WignerFunction>(&component.state))
      sum = sum + state->w;
    if (const auto* const state = std::get_if<Equilibrium>(&component.state))
      sum = sum + state->potential;
  }
  const Region support = support_of(run, main.measured, run.accuracy.tolerance.value_or(1));
  PerAxis<bool> is_rough;
  for (const Axis axis : run.grid.axes()) is_rough[axis] = has_a_kink_in(sum, support, axis);
  return is_rough;
}

/// What converges only as a power must change by more.
Grid worse_grid(const Description& run, const PerAxis<bool>& is_rough) {
  constexpr double slightly = 0.94;
  constexpr double much = 0.7;
  PerAxis<double> box{{slightly, slightly, slightly, slightly}};
  PerAxis<double> points = box;
  for (const Axis axis : run.grid.axes()) {
    if (!is_rough[axis]) continue;
    points[axis] = much;
    const auto [for_spacing, for_partner] = least_widths_of_a_jump(run, axis);
    if (for_partner > for_spacing) box[partner_of(axis)] = much;
  }
  return varied(run.grid, box, points);
}

/// With twice the step, or else with half.
Description companion_of(Description run) {
  Timeline& timeline = run.timeline;
  const double rows = interval_of_rows(run);
  const bool may_turn_further = turning_rate(run) * timeline.step_size < 0.75;
  const double step_size = timeline.step_size;
  const Step steps = Timeline::covering(timeline.end, step_size, timeline.start).steps;
  const Step substeps = timeline.substeps;
  if (substeps % 2 == 0 && may_turn_further) {
    timeline = {timeline.end, ceil_div(steps, 2), timeline.start, 2 * step_size};
    timeline.substeps = substeps / 2;
  } else if (steps >= fewest_steps_to_join && may_turn_further) {
    timeline = {timeline.end, ceil_div(steps, 2), timeline.start, 2 * step_size};
    timeline.substeps = substeps;
    run.accuracy.steps_joined = 2;
  } else {
    timeline = {timeline.end, Timeline::covering(timeline.end, step_size / 2, timeline.start).steps,
                timeline.start, step_size / 2};
    timeline.substeps = 2 * substeps;
  }
  run.observables.every = std::llround(rows / timeline.step_size);
  run.output = {2 * timeline.duration(), std::nullopt, false};
  run.health_action = HealthAction::warn;
  run.accuracy.is_a_companion = true;
  run.accuracy.max_cells = INFINITY;
  if (run.compute.propagator == PropagatorKind::fused) run.compute.propagator.reset();
  return run;
}

class Companions {
 public:
  Companions(const Attempt& attempt, const Trial& main, Runner& runner)
      : attempt_(attempt), main_(main), runner_(runner), model_(companion_of(main.description)) {}

  [[nodiscard]] bool has_longer_steps() const {
    return model_.timeline.step_size > main_.description.timeline.step_size;
  }

  /// Empty if it cannot run on that grid. One that fails on the way has what came before.
  std::optional<Measured> run_on(const Grid& grid, std::string label) {
    Trial trial(Role::companion, model_);
    trial.description.grid = grid;
    // This kernel reaches further, so it shows the error of edges that are curved or close.
    if (grid != model_.grid) trial.description.accuracy.order_of_edges = 18;
    trial.label = std::move(label);
    trial.row_interval = main_.row_interval;
    trial.reference = &main_.measured;
    if (grid.bytes(1) > 1.3 * model_.grid.bytes(1) || obstacle_to(trial.description)) {
      runner_.free_main();
      if (obstacle_to(trial.description)) return std::nullopt;
    }
    try {
      if (!runner_.run_aside(attempt_, trial)) throw Stopped();
    } catch (const KeyError&) {
      return std::nullopt;
    } catch (const NotFinite&) {
      return trial.measured;
    }
    return trial.measured;
  }

  struct Stopped : std::exception {};

 private:
  const Attempt& attempt_;
  const Trial& main_;
  Runner& runner_;
  Description model_;
};

}  // namespace

std::optional<Comparison> compare(const Attempt& attempt, const Trial& main, Runner& runner) try {
  const Description& run = main.description;
  const Measured& own = main.measured;
  const Errors none(run, own);
  // Two runs can agree by chance, but a drift of what is conserved is an error for certain.
  const Errors known = run.conserves_energy() ? none.plus_drift("energy", own) : none;
  const PerAxis<bool> is_rough = roughness_of(main);
  Comparison result{.errors = none, .is_rough = std::ranges::count(is_rough.values, true) > 0};
  Companions companions(attempt, main, runner);

  // The error of the main trial over its difference from another, with a margin. By Richardson's
  // rule that of the step is 1/(2^order - 1). Rounding and kinks follow no such rule.
  double of_step = run.order == 4 ? 0.125 : 0.4;
  if (result.is_rough) of_step = 0.6;
  if (run.compute.precision == Precision::float32) of_step = 1;
  if (!companions.has_longer_steps()) of_step = result.is_rough ? 2 : 1.4;
  const double of_worse_grid = result.is_rough ? 1 : 0.6;

  // One that is worse in every way bounds all errors at once, and mostly that is enough.
  const std::optional<Measured> worse = companions.run_on(worse_grid(run, is_rough), "checking");
  if (worse) {
    result.errors = none.plus(std::max(of_step, of_worse_grid), own, *worse).at_least(known);
    if (result.errors.are_allowed()) return result;
  }
  const Measured same = companions.run_on(run.grid, "checking the step").value_or(Measured{});
  const Errors from_step = none.plus(of_step, own, same);
  result.step_excess = from_step.worst().excess();
  const auto add_grid = [&](double factor, const Measured& other) {
    result.errors = from_step.plus(factor, same, other).at_least(known);
    result.grid_excess = std::max(none.plus(factor, same, other).worst().excess(),
                                  known.worst().excess() - result.step_excess);
  };
  add_grid(of_worse_grid, worse.value_or(Measured{}));
  if (result.errors.are_allowed() || result.step_excess > 1) return result;

  // The worse grid may have failed where this one holds.
  const Grid larger =
      result.is_rough ? sharpened(varied(run.grid, 1.07), 1.25) : varied(run.grid, 1.09);
  if (result.grid_excess < 300 || !worse) {
    if (const auto better = companions.run_on(larger, "checking the grid"))
      add_grid(result.is_rough ? 2.5 : 1.5, *better);
  }
  return result;
} catch (const Companions::Stopped&) {
  return std::nullopt;
}

}  // namespace wigner::accuracy
