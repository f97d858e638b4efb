#include <fmt/format.h>

#include "physics/checks.hpp"
#include "physics/preparation.hpp"
#include "simulation/accuracy/search.hpp"
#include "support/host.hpp"
#include "support/text.hpp"

namespace wigner::accuracy {
namespace {

constexpr int most_pilots = 60;

/// A pilot turns by this angle in a step, and is taken to be unstable beyond the second.
constexpr double usual_angle = 0.7;
constexpr double unstable_angle = 1.4;

constexpr double loosest_tolerance = 5e-3;
constexpr double fewest_steps = 16;
constexpr double most_frames = 128;

Description pilot_of(Description run, double steps) {
  run.timeline = {run.timeline.end, static_cast<Step>(std::ceil(std::min(steps, 1.0 * most_steps))),
                  run.timeline.start};
  run.order = 4;
  run.observables = {most_steps, {}};
  run.output = {run.timeline.duration() / std::min(steps, most_frames), std::nullopt, false};
  run.health_action = HealthAction::warn;
  run.accuracy.is_a_pilot = true;
  return run;
}

/// To ask the propagators takes longer than a small pilot does on a GPU.
bool surely_fits(const Description& run) {
  constexpr double ample_bytes = 4e9;
  const auto is_stored = [](const Component& part) {
    return std::holds_alternative<StoredState>(part.state);
  };
  return run.compute.propagator.value_or(PropagatorKind::cpu) == PropagatorKind::cpu &&
         run.grid.bytes(1) <= 1 << 24 && std::ranges::max(run.grid.extents().values) <= 1024 &&
         run.hamiltonian.mixed.is_number(0) && run.observables.states() == 1 &&
         std::ranges::none_of(run.initial, is_stored) && available_memory() > ample_bytes;
}

Region scaled(Region region, double factor) {
  for (Interval& axis : region.axes.values)
    axis = {axis.at((1 - factor) / 2), axis.at((1 + factor) / 2)};
  return region;
}

/// The grid and the steps of the pilots, as they learn from each other.
class Exploration {
 public:
  explicit Exploration(const Attempt& attempt)
      : run_(attempt.description),
        tolerance_(run_.accuracy.tolerance.value_or(1)),
        may_shrink_(!attempt.has_had_pilots),
        has_jumps_(prepared(run_).preparation.has_smoothed_jumps),
        support_(scaled(run_.region(), 0.5)) {
    // The first pilots are held to a looser tolerance, and their tails continued to the true one.
    if (may_shrink_ && !has_jumps_)
      run_.accuracy.tolerance =
          std::max(tolerance_, std::min(1000 * tolerance_, loosest_tolerance));
    steps_ = std::max(fewest_steps, angle_in(support_) / usual_angle);
    if (run_.grid.has(Axis::y) && attempt.number == 0)
      run_ = within_limits(run_, holding_trajectories(run_, steps_));
  }

  [[nodiscard]] Description next_pilot() const { return pilot_of(run_, steps_); }

  [[nodiscard]] bool can_mend(const GridError& error) const {
    return within_limits(run_, with_remedies(run_.grid, error.causes)).grid != run_.grid;
  }

  bool goes_on_after(const Trial& pilot) {
    const Measured& seen = pilot.measured;
    if (seen.profiles[Axis::x].heights.empty())
      return moves_to(with_remedies(run_.grid, pilot.findings));
    support_ = support_of(run_, seen, 1e-2);
    angle_ = angle_in(support_);
    if (angle_ > unstable_angle * steps_) {
      steps_ = std::clamp(angle_ / usual_angle, 2 * steps_, 4 * steps_);
      if (steps_ <= most_steps) return true;
    }
    const Region reached = support_of(run_, seen, edge_height(run_));
    if (const Grid finer = resolving_peaks(pilot.description, reached); finer != run_.grid)
      return moves_to(finer);
    if (!seen.faults.empty()) {
      // The sooner it has failed, the more is likely to come.
      const double duration = run_.timeline.duration();
      const double to_come =
          duration / std::max(seen.last_time - run_.timeline.start, duration / 4);
      return moves_to(grown(run_, seen, (run_.grid.has(Axis::y) ? 0.06 : 0.1) * (1 + to_come)));
    }
    if (may_shrink_) {
      run_.accuracy.tolerance = tolerance_;
      run_ = within_limits(run_, resolving_peaks(on_grid(run_, fitted(run_, seen)), reached));
      angle_ = angle_in(support_);
    }
    return false;
  }

  [[nodiscard]] Description result() const {
    Description run = run_;
    run.accuracy.tolerance = tolerance_;
    if (run.accuracy.left_out.order && angle_ > 0.3 * static_cast<double>(run.timeline.steps))
      run.order = 4;
    return with_stable_steps(run, angle_ / run.timeline.duration());
  }

 private:
  /// By which the fastest motion turns in the whole run. Even the faint tail that meets a jump
  /// sends out a wave, whose height is the root of its own.
  [[nodiscard]] double angle_in(const Region& support) const {
    return run_.timeline.duration() * fastest_rate(run_, scaled(support, has_jumps_ ? 2 : 1));
  }

  bool moves_to(const Grid& wanted) {
    const Description next = within_limits(run_, wanted);
    if (next.grid == run_.grid) return false;
    run_ = next;
    if (has_jumps_) steps_ = std::max(steps_, angle_in(support_) / usual_angle);
    return true;
  }

  Description run_;
  double tolerance_;
  bool may_shrink_;
  bool has_jumps_;
  Region support_;
  double steps_ = 0;
  double angle_ = 0;
};

}  // namespace

std::optional<std::string> obstacle_to(const Description& description) {
  const Grid& grid = description.grid;
  if (std::ranges::max(grid.extents().values) > most_points)
    return fmt::format("an axis is limited to {} points", most_points);
  if (description.timeline.steps > most_steps) return "a run is limited to 10^9 steps";
  if (grid.bytes(1) > description.accuracy.max_cells)
    return fmt::format("accuracy.max_cells is {:.9g}", description.accuracy.max_cells);
  try {
    require_finite_hamiltonian(
        surely_fits(description)
            ? prepared(description)
            : Setup(description, spare_memory_for_initial_state(description)).stepped,
        description.timeline.first);
  } catch (const KeyError& error) {
    const std::string text = error.what();
    return text.substr(0, std::min(text.find(';'), text.find(". ")));
  }
  return std::nullopt;
}

Description within_limits(const Description& from, const Grid& wanted) {
  Grid grid = wanted;
  for (int halving = 0; halving < 4; ++halving) {
    Description next = on_grid(from, grid);
    if (!obstacle_to(next)) return next;
    for (const Axis axis : grid.axes()) {
      const auto [span, wave] = extent_of(grid[axis]);
      const AxisGrid& old = from.grid[axis];
      grid[axis] = axis_holding({{(span.least + old.min) / 2, (span.most + old.max) / 2},
                                 (wave + old.highest_wave()) / 2},
                                old);
    }
  }
  return from;
}

std::string examine_start(const Description& description, Effort effort, const Listener& listener) {
  try {
    return examine_initial_state(description, effort, listener);
  } catch (const GridError& error) {
    const Description larger =
        within_limits(description, with_remedies(description.grid, error.causes));
    if (!description.accuracy.tolerance || larger.grid == description.grid) throw;
    std::ranges::for_each(error.causes, listener.finding);
    return examine_start(larger, effort, listener);
  }
}

std::string describe_changes(const Description& from, const Description& to) {
  std::vector<std::string> changes;
  for (const Axis axis : to.grid.axes()) {
    const AxisGrid& grid = to.grid[axis];
    if (grid == from.grid[axis] && !from.accuracy.left_out.axes[axis].any()) continue;
    changes.push_back(fmt::format("{} from {:.4g} to {:.4g} on {} points", name_of(axis), grid.min,
                                  grid.max, grid.points));
    if (grid.conjugate_max && grid.conjugate_max != from.grid[axis].conjugate_max)
      changes.back() += fmt::format(" with a conjugate_max of {:.4g}", *grid.conjugate_max);
  }
  if (to.timeline.steps != from.timeline.steps || to.order != from.order ||
      from.accuracy.left_out.step) {
    const std::string parts =
        to.timeline.substeps == 1 ? "" : fmt::format(" in {} parts", to.timeline.substeps);
    changes.push_back(
        fmt::format("steps of {:.4g}{} at order {}", to.timeline.row_step(), parts, to.order));
  }
  return format_list(changes, "and");
}

Description with_stable_steps(const Description& run, double rate) {
  // A companion takes steps twice as long. Those that the config gives get the benefit of the
  // doubt.
  const bool is_free = run.accuracy.left_out.step || prepared(run).preparation.has_smoothed_jumps;
  const Description stable = with_steps(
      run, run.timeline.duration() * rate / (is_free ? usual_angle / 2 : unstable_angle));
  return stable.timeline.steps > most_steps ? run : stable;
}

std::optional<Description> explore(const Attempt& attempt, Runner& runner) {
  Exploration exploration(attempt);
  for (int number = 1; number <= most_pilots; ++number) {
    Trial pilot(Role::pilot, exploration.next_pilot());
    pilot.label = fmt::format("pilot {}", number);
    pilot.may_give_up = true;
    try {
      if (!runner.run_aside(attempt, pilot)) return std::nullopt;
    } catch (const GridError& error) {
      if (!exploration.can_mend(error)) throw;
      pilot.findings = error.causes;
    } catch (const NotFinite&) {
      break;  // The main run will meet the same, and keep what came before.
    }
    if (!exploration.goes_on_after(pilot)) break;
  }
  return exploration.result();
}

}  // namespace wigner::accuracy
