#include "simulation/accuracy/search.hpp"

#include <fmt/format.h>

#include "core/expression/features.hpp"
#include "physics/preparation.hpp"
#include "simulation/accuracy/comparison.hpp"

namespace wigner::accuracy {
namespace {

constexpr int most_attempts = 30;

/// The share of what is allowed that a shorter step aims for. One companion can then confirm it.
constexpr double aim = 0.15;

/// No error shows a drive that the steps sample in step with its period, nor a field beyond its
/// limit.
Description with_steps_for_drives(const Description& run) {
  const double frequency =
      std::max(turning_rate(run), highest_frequency(run.all_terms(), Variable::time, run.region()));
  const Description finer = with_steps(run, run.timeline.duration() * frequency / 1.5);
  return finer.timeline.steps > most_steps ? run : finer;
}

/// For what no comparison shows: a peak between the points, or a state that has reached the cap on
/// V.
Grid grid_for_the_unseen(const Trial& main) {
  const Description& run = main.description;
  if (main.measured.highest_potential > prepared(run).preparation.cap)
    return sharpened(run.grid, 1.5);
  return resolving_peaks(run, support_of(run, main.measured, run.accuracy.tolerance.value_or(1)));
}

/// If only averages with sharp weights have failed, more points along those will do.
std::optional<Grid> grid_for_the_weights(const Trial& main, const Errors& errors) {
  const Description& run = main.description;
  const Region support = support_of(run, main.measured, run.accuracy.tolerance.value_or(1));
  Grid grid = run.grid;
  for (const Error& error : errors.largest()) {
    if (error.excess() <= 1) continue;
    const auto custom =
        std::ranges::find(run.observables.custom, error.name, &CustomObservable::name);
    if (custom == run.observables.custom.end()) return std::nullopt;
    bool is_sharp = false;
    for (const Axis axis : run.grid.axes()) {
      if (!is_sharp_along(axis, custom->weight, run.grid, support)) continue;
      const auto [span, wave] = extent_of(run.grid[axis]);
      grid[axis] = axis_holding({span, 1.6 * wave}, run.grid[axis]);
      is_sharp = true;
    }
    if (!is_sharp) return std::nullopt;
  }
  return grid;
}

/// What the comparison asks for, whether it can run or not. Once the error has stalled, the likely
/// remedy is not enough.
Description mended(const Trial& main, const Comparison& found, bool has_stalled) {
  Description run = main.description;
  // A state that has left its grid differs with the step too, however short that is.
  const bool blames_step =
      main.measured.faults.empty() && found.step_excess > std::min(0.5, found.grid_excess);
  if (blames_step) {
    const double order = found.is_rough ? 2 : run.order;
    double factor = std::clamp(std::pow(found.step_excess / aim, 1 / order), 1.3, 8.0);
    if (run.order == 2 && run.accuracy.left_out.order) {
      run.order = 4;
      factor = found.step_excess > 100 ? 2 : 1;
    }
    run = with_steps(run, factor * static_cast<double>(run.timeline.steps));
  }
  // Beside a step that is far too long, the grid cannot be judged.
  if (blames_step &&
      (found.step_excess > 10 || found.grid_excess < (found.step_excess > 1 ? 20 : 0.5)))
    return run;
  if (const auto grid = grid_for_the_weights(main, found.errors); grid && !has_stalled)
    return on_grid(run, *grid);
  if (found.is_rough) {
    const Grid sharper =
        sharpened(run.grid, std::clamp(std::cbrt(found.grid_excess / 0.6), 1.25, 2.0));
    const Grid larger = has_stalled || is_near_an_edge(run, main.measured)
                            ? grown(run, main.measured, 0.2)
                            : run.grid;
    std::vector<Finding> both;
    for (const Axis axis : run.grid.axes())
      both.insert(both.end(),
                  {{"", "", Widen{axis, larger[axis]}}, {"", "", Refine{axis, larger[axis]}}});
    run = on_grid(run, with_remedies(sharper, both));
    return with_stable_steps(
        run, fastest_rate(run, support_of(main.description, main.measured, edge_height(run))));
  }
  const double share = std::clamp(0.1 + 0.1 * std::log10(found.grid_excess), 0.1, 0.4);
  return on_grid(run, grown(run, main.measured, run.grid.has(Axis::y) ? share : 2 * share));
}

/// With any tolerance or none.
std::string fault_of_a_table(const Trial& main) {
  for (const Finding& finding : main.findings) {
    if (finding.cause.starts_with(beyond_a_table)) return finding.text;
  }
  return "";
}

/// A fault that no grid and no step can mend.
std::string fault_of_the_problem(const Trial& main, const Errors& errors) {
  const Description& run = main.description;
  for (const Finding& finding : main.findings) {
    if (finding.cause == poor_cooling || (finding.cause == norm_too_low && !errors.are_allowed()))
      return finding.text;
  }
  const std::vector<Error> all = errors.largest();
  const auto purity = std::ranges::find(all, "purity", &Error::name);
  if (run.hamiltonian.dynamics == Dynamics::classical || purity == all.end() ||
      main.measured.highest_purity <= 1 + purity->allowed + 10 * purity->size)
    return "";
  const std::vector<double>& values = main.measured.rows.values.back();
  const auto first =
      std::ranges::find_if(values, [&](double value) { return value > 1 + purity->allowed; });
  const double time =
      first == values.end() ? run.timeline.end : main.measured.rows.times[first - values.begin()];
  const std::string text =
      fmt::format("the purity passes 1 at t = {:.6g} and reaches {:.6g}, so W is no quantum state",
                  time, main.measured.highest_purity);
  if (first == values.begin()) return text + "; widen the initial state, or check hamiltonian.hbar";
  const auto then = [&](const Expression& rate) {
    return substitute(rate, {{Variable::time, time}}).value();
  };
  const Environment& bath = run.environment;
  const std::size_t index = then(bath.friction[0]) >= then(bath.friction[1]) ? 0 : 1;
  const double least = std::pow(run.hamiltonian.hbar * then(bath.friction.at(index)) / 4, 2);
  const double of_momentum = then(bath.diffusion[all_freedoms.at(index).momentum]);
  if (least == 0) return text + ", as the initial state was none; check it, and hamiltonian.hbar";
  return fmt::format(
      "{}. The bath is of Lindblad form only if Dp Dx >= (hbar gamma/4)^2 = {:.6g}; {}", text,
      least,
      of_momentum > 0
          ? fmt::format(
                "set environment.position_diffusion to {:.6g}, or raise environment.temperature",
                least / of_momentum)
          : "give it a temperature and a position_diffusion");
}

std::string describe_error(const Error& error) {
  return fmt::format("the error of {} is about {:.2g} of its scale",
                     error.name == "projections" ? "the projections" : error.name,
                     error.size / error.scale);
}

class Search {
 public:
  Search(Attempt attempt, Runner& runner) : attempt_(std::move(attempt)), runner_(runner) {}

  std::optional<Verdict> run() {
    while (!verdict_ && !is_stopped_) {
      if (attempt_.needs_pilots) {
        take_pilots();
      } else {
        take_main();
      }
    }
    return verdict_;
  }

 private:
  [[nodiscard]] bool may_change() const {
    return !attempt_.is_an_extension && attempt_.number < most_attempts;
  }

  [[nodiscard]] bool has_stalled(const Error& worst) const {
    return attempt_.last_excess > 0 && worst.excess() > std::max(1.0, 0.7 * attempt_.last_excess);
  }

  void take_pilots() {
    const std::optional<Description> found = explore(attempt_, runner_);
    is_stopped_ = !found;
    if (!found) return;
    const std::string changes = describe_changes(attempt_.description, *found);
    if (!changes.empty()) runner_.note("pilot runs chose " + changes);
    attempt_.description = *found;
    attempt_.needs_pilots = false;
    attempt_.has_had_pilots = true;
  }

  void start_again(const Description& next, const std::string& reason, bool needs_pilots) {
    runner_.drop_main();
    const std::string changes = describe_changes(attempt_.description, next);
    runner_.note(
        fmt::format("{}; starting again{}", reason, changes.empty() ? "" : " with " + changes));
    attempt_.description = next;
    attempt_.needs_pilots = needs_pilots;
    ++attempt_.number;
  }

  void take_main() {
    Trial main(Role::main, attempt_.description);
    main.row_interval = interval_of_rows(main.description);
    main.may_give_up =
        main.description.accuracy.tolerance && may_change() && !attempt_.runs_to_the_end;
    try {
      const Ending ending = runner_.run_main(attempt_, main);
      is_stopped_ = ending != Ending::finished && !main.has_given_up();
    } catch (const GridError& error) {
      const Description next =
          within_limits(main.description, with_remedies(main.description.grid, error.causes));
      if (!main.may_give_up || next.grid == main.description.grid) throw;
      start_again(next, error.causes.front().text, true);
      return;
    }
    if (is_stopped_) return;
    if (!main.description.accuracy.tolerance) {
      verdict_ = Verdict{{}, fault_of_a_table(main)};
    } else if (main.has_given_up()) {
      mend_faults(main);
    } else if (const std::optional<Comparison> found = compare(attempt_, main, runner_)) {
      if (const auto shortfall = judge(main, *found))
        verdict_ = {found->errors.largest(), *shortfall};
    } else {
      is_stopped_ = true;
    }
  }

  /// The monitors have stopped it.
  void mend_faults(const Trial& main) {
    const Description& run = main.description;
    const Finding& first = *std::ranges::find_if(main.findings, is_mendable);
    runner_.drop_main();
    Description next = run;
    if (main.measured.last_time < run.timeline.start) {
      next = within_limits(run, with_remedies(run.grid, main.findings));
    } else if (attempt_.has_had_pilots) {
      // Pilots have passed this grid, so they would not change it.
      next = within_limits(run, grown(run, main.measured, 0.15));
    }
    attempt_.runs_to_the_end = attempt_.has_had_pilots && next.grid == run.grid;
    if (attempt_.runs_to_the_end) return;
    start_again(next, first.text, true);
  }

  /// Returns the shortfall of the verdict, or nothing if there is to be another attempt.
  std::optional<std::string> judge(const Trial& main, const Comparison& found) {
    const Description& run = main.description;
    const Errors& errors = found.errors;
    if (std::string fault = fault_of_a_table(main); !fault.empty()) return fault;
    if (std::string fault = fault_of_the_problem(main, errors); !fault.empty()) return fault;

    Description wanted = on_grid(run, grid_for_the_unseen(main));
    std::string reason = "H or an average has finer parts than the grid resolves";
    double holds_until = run.timeline.start;
    if (wanted.grid == run.grid && !errors.are_allowed()) {
      wanted = mended(main, found, has_stalled(errors.worst()));
      reason = describe_error(errors.worst());
      holds_until = errors.holds_until();
    } else if (wanted.grid == run.grid) {
      const auto fault = std::ranges::find_if(main.findings, is_mendable);
      if (fault == main.findings.end()) return "";
      wanted = on_grid(run, grown(run, main.measured, 0.3));
      reason = fault->text;
      holds_until = main.measured.first_fault_time;
    }

    std::optional<std::string> obstacle = reason_to_stop(errors.worst());
    if (!obstacle) {
      if (obstacle_to(wanted)) runner_.free_main();
      Description stepped = wanted;
      stepped.grid = run.grid;
      const Description next =
          obstacle_to(stepped) ? run : within_limits(on_grid(stepped, run.grid), wanted.grid);
      if (next.grid != run.grid || next.timeline.steps != run.timeline.steps ||
          next.order != run.order) {
        attempt_.last_excess = errors.worst().excess();
        start_again(next, reason, false);
        return std::nullopt;
      }
      obstacle = obstacle_to(wanted).value_or("that cannot be had");
    }
    return fmt::format(
        "the tolerance of {} is not met, as {}. The results hold up to t = {:.6g}. The next try "
        "would take {}, but {}",
        run.accuracy.tolerance.value_or(0), reason, holds_until, describe_changes(run, wanted),
        *obstacle);
  }

  [[nodiscard]] std::optional<std::string> reason_to_stop(const Error& worst) const {
    if (attempt_.is_an_extension)
      return "an extended run keeps its grid and its step; start anew with --overwrite or another "
             "--output";
    if (!may_change()) return fmt::format("there have been {} tries", most_attempts);
    const bool is_single = attempt_.description.compute.precision == Precision::float32;
    if (!has_stalled(worst) || worst.size > (is_single ? 1e-3 : 1e-8) * worst.scale)
      return std::nullopt;
    return is_single
               ? "the error is the rounding of single precision; set compute.precision = \"double\""
               : "the error is rounding; raise accuracy.tolerance";
  }

  Attempt attempt_;
  Runner& runner_;
  std::optional<Verdict> verdict_;
  bool is_stopped_ = false;
};

}  // namespace

std::optional<Verdict> search(Attempt attempt, Runner& runner) {
  if (attempt.description.accuracy.tolerance && !attempt.is_an_extension) {
    const Description finer = with_steps_for_drives(attempt.description);
    if (finer.timeline.steps != attempt.description.timeline.steps && !attempt.needs_pilots) {
      runner.note("to follow the drive or the field, the run takes " +
                  describe_changes(attempt.description, finer));
    }
    attempt.description = finer;
  }
  return Search(std::move(attempt), runner).run();
}

}  // namespace wigner::accuracy
