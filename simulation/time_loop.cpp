#include <fmt/format.h>

#include <ranges>

#include "observables/frames.hpp"
#include "physics/checks.hpp"
#include "physics/preparation.hpp"
#include "simulation/negativity.hpp"
#include "simulation/simulation.hpp"
#include "support/stopwatch.hpp"

namespace wigner {
namespace {

/// How long the propagator runs between two calls of `on_progress`. The state stays half a kick
/// ahead across them, so where they fall changes no bit of the results.
constexpr double seconds_per_batch = 0.1;

/// Finds the first step from `first` to `last` that samples a V or K that is not finite.
std::string cause_of_failure(const Description& description, Step first, Step last) {
  constexpr double most_seconds = 5;
  const Stopwatch searching;
  try {
    for (Step step = first; step < last; ++step) {
      if (searching.seconds() > most_seconds) step = last - 1;
      require_finite_hamiltonian(description, step);
    }
  } catch (const KeyError& error) {
    return fmt::format("{}: {}", error.key(), error.what());
  }
  return "check that V and K stay finite, and far from overflow, at all times";
}

}  // namespace

Ending Simulation::advance(double until) {
  const auto in_use = setup_->hardware.use();
  const Step first = progress_.step;
  const Step last = aim_at(until);
  notify(&Observer::on_start, *this);
  if (!is_measured_) {
    compile(progress_.timeline);
    record({propagator_->measure()}, 1);
    check_spectra(true);
    if (description().output.snapshots && description().output.snapshot_interval)
      notify(&Observer::on_snapshot, time(), *state_);
    is_measured_ = true;
  }
  while (true) {
    std::optional<Ending> ending;
    if (progress_.step > first && std::ranges::any_of(observers, &Observer::wants_stop))
      ending = Ending::stopped;
    if (progress_.step == last) ending = Ending::finished;
    if (must_stop_for_a_finding()) ending = Ending::warned;
    if (ending && (!progress_.is_half_kick_ahead ||
                   std::ranges::any_of(observers, &Observer::stores_half_kicks))) {
      return *ending;
    }
    notify(&Observer::on_progress, *this);
    take_batch(ending.has_value());
  }
}

bool Simulation::must_stop_for_a_finding() const {
  return description().health_action == HealthAction::stop && !progress_.health.findings.empty();
}

/// Returns the step of that time.
Step Simulation::aim_at(double until) {
  Timeline& timeline = progress_.timeline;
  if (!((until - time()) / timeline.step_size <= 2.0 * most_steps) ||
      timeline.is_later(time(), until)) {
    throw InputError(
        fmt::format("cannot advance from t = {:.9g} to {}; give a later time, within 10^9 steps",
                    time(), until));
  }
  if (until == timeline.end) return timeline.steps;
  if (!timeline.is_later(until, time())) return progress_.step;
  const Timeline longer = timeline.continued(progress_.step, until);
  if (longer.last_equal_step() == progress_.step) require_whole_step();
  if (timeline.is_later(until, description().timeline.end)) {
    // The monitors sample the speeds up to the end. Doubling the span keeps this rare.
    Description next = description();
    next.timeline.end = std::max(until, next.timeline.time_at(2));
    adopt(next, nullptr, "grid", false);
  }
  timeline = longer;
  return timeline.steps;
}

/// A propagator has one size of step, so a shorter last step gets one of its own.
void Simulation::compile(const Timeline& timeline) {
  if (!propagator_ || propagator_->step_size() != timeline.step_size) {
    propagator_.reset();  // The memory may not hold two.
    Problem problem = setup_->problem;
    if (problem.scheme.timeline.step_size != timeline.step_size) {
      Description shorter = setup_->stepped;
      shorter.timeline = timeline;
      problem.scheme = real_time(shorter);
    }
    propagator_ = setup_->backend().compile(std::move(problem), *state_);
  }
  propagator_->take_over_at(
      timeline, progress_.step,
      progress_.is_half_kick_ahead ? Stagger::half_kick_ahead : Stagger::whole_step);
}

/// The last before a stop is one step, to a whole one.
void Simulation::take_batch(bool is_last) {
  const Timeline& timeline = progress_.timeline;
  const Output& asked = description().output;
  const Step step = progress_.step;
  const Step frame = timeline.next_multiple(asked.projection_interval, step);
  const Step snapshot = asked.snapshots && asked.snapshot_interval
                            ? timeline.next_multiple(*asked.snapshot_interval, step)
                            : timeline.steps;
  const Step stride = steps_between_spectra(setup_->choice.kind, description().grid);
  const bool frames_suffice =
      asked.projection_interval <= static_cast<double>(stride) * timeline.step_size;
  const Step spectra = frames_suffice ? frame : (step / stride + 1) * stride;
  const Step last_equal = timeline.last_equal_step();

  // The batches grow by degrees, in case the first steps were quicker than the rest.
  const double fitting =
      is_last ? 1 : seconds_per_batch / std::max(speed_.seconds_per_step(), 1e-9);
  const Step batch = std::clamp<Step>(static_cast<Step>(fitting), 1, 4 * speed_.steps + 1);
  const Step cut = next_cut_step();
  const Step last = std::min(
      {frame, snapshot, spectra, step + batch, std::max(std::min(last_equal, cut), step + 1)});
  const bool is_whole =
      is_last || last == frame || last == snapshot || last >= std::min(last_equal, cut);

  if (step != cut) compile(last <= last_equal ? timeline : timeline.last_step_alone());
  const Step every = description().observables.every;
  const Stopwatch stepping;
  std::vector<Sums> sums =
      step == cut ? take_cut_step()
                  : propagator_->advance(
                        last, {every, is_last ? 1 : setup_->grid_monitor.steps_between_sums()},
                        is_whole ? Stagger::whole_step : Stagger::half_kick_ahead);
  speed_ = {speed_.steps + last - step, speed_.seconds + stepping.seconds()};
  progress_.step = last;
  progress_.is_half_kick_ahead = !is_whole;

  record(std::move(sums), is_last ? 1 : every);
  if (last == frame || last == spectra) check_spectra(last == frame);
  if (last == snapshot && last < timeline.steps) notify(&Observer::on_snapshot, time(), state());
}

/// The first step from the present one on that holds a cut, be it at one of its ends.
Step Simulation::next_cut_step() const {
  const Timeline& timeline = progress_.timeline;
  const std::vector<double>& cuts = setup_->stepped.preparation.cuts;
  const double margin = margin_of_cuts(description().timeline);
  const auto cut = std::ranges::lower_bound(cuts, time() - margin);
  if (cut == cuts.end()) return timeline.steps;
  const auto steps = std::views::iota(progress_.step, timeline.steps);
  const auto first = std::ranges::partition_point(
      steps, [&](Step step) { return timeline.time(step + 1) < *cut - margin; });
  return first == steps.end() ? timeline.steps : *first;
}

/// Each piece samples H just inside its own ends, and so on its own side of a switch.
std::vector<Sums> Simulation::take_cut_step() {
  const Timeline& timeline = progress_.timeline;
  const std::vector<double>& cuts = setup_->stepped.preparation.cuts;
  const double margin = margin_of_cuts(description().timeline);
  const Step last = progress_.step + 1;
  std::vector<double> ends(
      std::ranges::upper_bound(cuts, time() + 3 * margin),
      std::ranges::upper_bound(cuts,
                               std::max(time() + 3 * margin, timeline.time(last) - 3 * margin)));
  ends.push_back(timeline.time(last));
  double start = time();
  for (const double end : ends) {
    const bool is_as_before =
        propagator_ && std::abs(propagator_->step_size() - (end - start)) <= margin;
    compile({.end = end - margin,
             .steps = last,
             .start = timeline.start,
             .step_size = is_as_before ? propagator_->step_size() : end - start,
             .first = last - 1,
             .first_time = start + margin});
    propagator_->advance(last, 1, Stagger::whole_step);
    start = end;
  }
  propagator_->take_over_at(Timeline{start, last, timeline.start, propagator_->step_size()}, last,
                            Stagger::whole_step);
  return {propagator_->measure()};
}

void Simulation::record(std::vector<Sums> sums, Step every) {
  const auto failure = std::ranges::find_if_not(sums, state_is_finite);
  const std::optional<Step> failed =
      failure == sums.end() ? std::nullopt : std::optional(failure->step);
  sums.erase(failure, sums.end());
  if (!sums.empty()) last_finite_step_ = sums.back().step;
  setup_->grid_monitor.observe(sums, progress_.health);
  std::erase_if(sums, [&](const Sums& row) {
    return row.step % every != 0 && row.step != progress_.timeline.steps;
  });
  const Records rows = setup_->series.interpret(sums);
  setup_->series_monitor.observe(rows, progress_.health);
  notify(&Observer::on_rows, rows);
  if (failed) fail_at(*failed);
}

/// Between frames the state may be half a kick ahead, which hardly moves the spectra.
void Simulation::check_spectra(bool is_frame) {
  const Grid& grid = description().grid;
  CellSums sums = project();
  const PerAxis<double> tails = spectral_tails(sums, grid);
  setup_->grid_monitor.observe(tails, time(), progress_.health);
  tell_new_findings();
  if (is_frame) notify(&Observer::on_frame, frame_of(std::move(sums), tails));
}

Records Simulation::frame_of(CellSums sums, const PerAxis<double>& spectral_tails) {
  if (description().accuracy.tolerance && !description().accuracy.is_a_pilot)
    sums.negative = negative_volume(sums, *setup_, *state_, shifter_);
  return interpret_frame(std::move(sums), spectral_tails, time(), description());
}

Records Simulation::frame() {
  require_whole_step();
  const auto in_use = setup_->hardware.use();
  const CellSums sums = project();
  return frame_of(sums, spectral_tails(sums, description().grid));
}

void Simulation::tell_new_findings() {
  for (const Finding& finding :
       setup_->series_monitor.new_findings(setup_->grid_monitor, progress_.health)) {
    notify(&Observer::on_finding, finding);
  }
}

CellSums Simulation::project() {
  CellSums sums = state_->project();
  if (!std::isfinite(sums.square)) fail_at(progress_.step);
  last_finite_step_ = progress_.step;
  return sums;
}

State& Simulation::state() {
  const auto in_use = setup_->hardware.use();
  if (last_finite_step_ < progress_.step) project();
  return *state_;
}

void Simulation::fail_at(Step step) {
  tell_new_findings();
  Description run = setup_->stepped;
  run.timeline = progress_.timeline;
  throw NotFinite(
      fmt::format("the state stopped being finite between t = {:.6g} and t = {:.6g}\n    {}",
                  run.timeline.time(last_finite_step_), run.timeline.time(step),
                  cause_of_failure(run, last_finite_step_, step)));
}

}  // namespace wigner
