#include <fmt/format.h>

#include <ranges>

#include "observables/frames.hpp"
#include "physics/checks.hpp"
#include "physics/events.hpp"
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
    record({measure_all()}, 1);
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
    try {
      adopt(next, nullptr, "grid", false);
    } catch (const KeyError&) {
      // A table or a rate may hold only as far as it is asked to.
      next.timeline.end = until;
      adopt(next, nullptr, "grid", false);
    }
  }
  timeline = longer;
  return timeline.steps;
}

/// A propagator has one size of step, so a shorter last step gets one of its own.
void Simulation::compile(const Timeline& timeline) {
  if (!propagator_ || propagator_->step_size() != timeline.step_size) {
    drop_propagators();  // The memory may not hold two.
    Problem problem = setup_->problem;
    if (problem.scheme.timeline.step_size != timeline.step_size) {
      Description shorter = setup_->stepped;
      shorter.timeline = timeline;
      problem.scheme = real_time(shorter);
    }
    two_times_.compile(*setup_, problem.scheme);
    propagator_ = setup_->backend().compile(std::move(problem), *state_);
  }
  const Stagger stagger =
      progress_.is_half_kick_ahead ? Stagger::half_kick_ahead : Stagger::whole_step;
  propagator_->take_over_at(timeline, progress_.step, stagger);
  for (const std::unique_ptr<Propagator>& other : two_times_.propagators)
    other->take_over_at(timeline, progress_.step, stagger);
}

std::vector<Sums> Simulation::step_all(Step last, Cadence cadence, Stagger stagger) {
  std::vector<Sums> sums = propagator_->advance(last, cadence, stagger);
  std::vector<std::vector<Sums>> others;
  others.reserve(two_times_.propagators.size());
  for (const std::unique_ptr<Propagator>& other : two_times_.propagators)
    others.push_back(other->advance(last, cadence, stagger));
  two_times_.complete(sums, others, *state_, description());
  return sums;
}

Sums Simulation::measure_all() {
  std::vector sums{propagator_->measure()};
  std::vector<std::vector<Sums>> others;
  others.reserve(two_times_.propagators.size());
  for (const std::unique_ptr<Propagator>& other : two_times_.propagators)
    others.push_back({other->measure()});
  two_times_.complete(sums, others, *state_, description());
  return sums.front();
}

/// No monitor would see what an event throws over the edge of the box, or takes from beyond a
/// table.
void Simulation::let_events_act(double after, double until) {
  const Description& d = setup_->stepped;
  const GridMonitor& monitor = setup_->grid_monitor;
  for (const Event* const event : events_between(after, until, d)) {
    drop_propagators();  // The memory may not hold two.
    const PerAxis<Expression> thrown_out = thrown_out_by(*event, until, d);
    const auto [re, im] = function_at(until, event->function);
    const auto tables = beyond_tables(re + im);
    Probes probes(thrown_out.values.begin(), thrown_out.values.end());
    for (const auto& [name, is_beyond] : tables) probes.push_back(is_beyond);

    const Multiply stage = stage_of(*event, until, d);
    const std::vector<double> weights = act_on(*state_, {stage}, until, *setup_, probes).integrals;
    for (const std::shared_ptr<State>& state : two_times_.evolving())
      act_on(*state, {stage}, until, *setup_);

    for (std::size_t i = 0; i < probes.size(); ++i) {
      const double share = std::abs(weights[1 + i] / weights[norm_probe]);
      const bool is_an_edge = i < all_axes.size();
      if (!(share > (is_an_edge ? monitor.limit_at_an_edge() : monitor.limit_beyond_a_table())))
        continue;
      const Finding finding = is_an_edge
                                  ? monitor.of_edge(all_axes.at(i), until)
                                  : weight_beyond(tables[i - all_axes.size()].first, share, until);
      if (!progress_.health.has_found(finding.cause)) listener().finding(finding);
    }
  }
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
  const Step every = description().observables.every;
  // The survival is a sum over two states, which must stand at the row.
  const Step row = description().observables.survival ? (step / every + 1) * every : timeline.steps;
  const Step last = std::min(
      {frame, snapshot, spectra, row, step + batch, std::max(std::min(last_equal, cut), step + 1)});
  const bool is_whole = is_last || last == frame || last == snapshot || last == row ||
                        last >= std::min(last_equal, cut);

  if (step != cut) compile(last <= last_equal ? timeline : timeline.last_step_alone());
  const Stopwatch stepping;
  std::vector<Sums> sums =
      step == cut ? take_cut_step()
                  : step_all(last, {every, is_last ? 1 : setup_->grid_monitor.steps_between_sums()},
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
    step_all(last, 1, Stagger::whole_step);
    let_events_act(std::exchange(start, end), end);
  }
  progress_.step = last;
  compile(
      {start, last, timeline.start, propagator_ ? propagator_->step_size() : timeline.step_size});
  return {measure_all()};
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
  Records frame = interpret_frame(std::move(sums), spectral_tails, time(), description());
  if (const auto& field = setup_->problem.scheme.field) {
    if (!field_of_frames_)
      field_of_frames_ = std::make_unique<HostField>(field->first, field->second, time());
    frame.values.push_back(
        field_of_frames_->at_the_points(density_in(frame, description().grid), time()));
  }
  return frame;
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

States Simulation::states() {
  state();
  States all{state_};
  all.insert(all.end(), two_times_.states.begin(), two_times_.states.end());
  return all;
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
