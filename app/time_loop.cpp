#include "app/time_loop.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "observables/edges.hpp"
#include "observables/frames.hpp"
#include "observables/sampling.hpp"

namespace wigner {
namespace {

/// How long the propagator runs between two looks at the progress. The state stays in flight
/// across them, so where they fall changes no bit of the results.
constexpr double seconds_per_batch = 0.1;

/// Looks for the first step from `first` to `last` that samples a V or K that is not finite.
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

TimeLoop::TimeLoop(const Description& description, const Series& series, Stepper& stepper,
                   Health& health, RunOutput& output, Console& console, Step steps_between_looks)
    : description_(description),
      timeline_(description.timeline),
      series_(series),
      stepper_(stepper),
      health_(health),
      output_(output),
      console_(console),
      steps_between_looks_(steps_between_looks),
      last_finite_step_(stepper.step()) {}

Ending TimeLoop::run(const StopRequest& stop) {
  try {
    const Ending ending = step_to_an_ending(stop);
    console_.clear_progress();
    close_output(ending);
    return ending;
  } catch (const std::exception& error) {
    console_.clear_progress();
    try {
      output_.fail(remarks(error.what()));
    } catch (const std::exception& also) {
      if (std::string_view(also.what()) != error.what()) print_error(also.what());
    }
    throw;
  }
}

Ending TimeLoop::step_to_an_ending(const StopRequest& stop) {
  if (output_.counts().series > 0) {
    output_.publish(remarks());  // The stored status no longer holds.
  } else {
    record({stepper_.measure()});
    look(true);
    if (description_.output.snapshot_interval) take_snapshot();
  }
  while (true) {
    if (stops_for(health_.findings(), description_)) return Ending::doubtful;
    if (stepper_.step() == timeline_.steps) return Ending::finished;
    if (speed_.steps > 0 && stop.reason()) return Ending::stopped;
    keep_results_safe();
    take_batch();
    show_progress();
  }
}

void TimeLoop::close_output(Ending ending) {
  require_finite_state();
  State& state = stepper_.state();
  if (ending == Ending::finished) {
    output_.finish(progress(), description_.output.snapshots ? &state : nullptr, remarks());
  } else {
    output_.stop(ending == Ending::stopped ? "stopped" : "failed", progress(),
                 description_.output.checkpoint_minutes ? &state : nullptr, remarks());
  }
}

Progress TimeLoop::progress() const {
  return {timeline_, stepper_.step(), stepper_.landing() == Landing::in_flight, health_.findings()};
}

void TimeLoop::take_batch() {
  const Output& asked = description_.output;
  const Step step = stepper_.step();
  const Step frame = timeline_.next_multiple(asked.projection_interval, step);
  const Step snapshot = asked.snapshots && asked.snapshot_interval
                            ? timeline_.next_multiple(*asked.snapshot_interval, step)
                            : timeline_.steps;
  const bool frames_suffice =
      asked.projection_interval <= static_cast<double>(steps_between_looks_) * timeline_.step_size;
  const Step next_look =
      frames_suffice ? frame : (step / steps_between_looks_ + 1) * steps_between_looks_;

  // The batches at most double, in case the first steps were quicker than the rest.
  const double fitting = seconds_per_batch / std::max(speed_.seconds_per_step(), 1e-9);
  const Step batch = std::clamp<Step>(static_cast<Step>(fitting), 1, speed_.steps + 1);
  const Step last = std::min({frame, snapshot, next_look, step + batch});

  const Stopwatch stepping;
  const std::vector<Sums> sums = stepper_.advance(
      last, {description_.observables.every, health_.steps_between_sums()},
      last == frame || last == snapshot ? Landing::whole_step : Landing::in_flight);
  speed_.seconds += stepping.seconds();
  speed_.steps += last - step;

  record(sums);
  if (last == frame || last == next_look) look(last == frame);
  if (last == snapshot && last < timeline_.steps) take_snapshot();
}

void TimeLoop::record(const std::vector<Sums>& sums) {
  const auto failure = std::ranges::find_if_not(sums, state_is_finite);
  if (const std::span finite(sums.begin(), failure); !finite.empty()) {
    const Records records = series_.interpret(finite);
    last_finite_step_ = finite.back().step;
    health_.observe(finite, records);
    output_.add_series(records);
  }
  if (failure != sums.end()) fail_at(failure->step);
}

/// A look that is no frame may be half a kick ahead, which hardly moves the spectra.
void TimeLoop::look(bool is_frame) {
  const Grid& grid = description_.grid;
  CellSums sums = project();
  const PerAxis<double> tails = spectral_tails(sums, grid);
  health_.observe(tails, time());
  give_warnings();
  if (!is_frame) return;
  output_.add_frame(
      interpret_frame(std::move(sums), tails, time(), grid, description_.hamiltonian.hbar));
}

void TimeLoop::give_warnings() {
  for (const Warning& warning : health_.judge()) console_.warning(warning.text);
}

void TimeLoop::take_snapshot() {
  if (!description_.output.snapshots) return;
  require_finite_state();
  output_.add_snapshot(time(), stepper_.state());
}

void TimeLoop::keep_results_safe() {
  const std::optional<double> minutes = description_.output.checkpoint_minutes;
  if (minutes && since_checkpoint_.seconds() >= 60 * *minutes) {
    require_finite_state();
    output_.add_checkpoint(progress(), stepper_.state(), remarks());
    since_checkpoint_ = {};
  } else {
    output_.publish_if_due(remarks());
  }
}

void TimeLoop::show_progress() {
  if (!console_.wants_progress()) return;
  const Step step = stepper_.step();
  const double rate = static_cast<double>(speed_.steps) / since_start_.seconds();
  const double seconds_left = std::round(static_cast<double>(timeline_.steps - step) / rate);
  console_.show_progress(
      static_cast<double>(step) / static_cast<double>(timeline_.steps),
      fmt::format("step {}/{}  t = {:.4g}  {:.{}f} steps/s  {} left", step, timeline_.steps, time(),
                  rate, rate < 100 ? 2 : 0, format_duration(seconds_left)));
}

CellSums TimeLoop::project() {
  CellSums sums = stepper_.state().project();
  if (!std::isfinite(sums.square)) fail_at(stepper_.step());
  last_finite_step_ = stepper_.step();
  return sums;
}

/// No state is stored that has not been seen to be finite.
void TimeLoop::require_finite_state() {
  if (last_finite_step_ < stepper_.step()) project();
}

void TimeLoop::fail_at(Step step) {
  give_warnings();
  throw RunError(fmt::format(
      "the state stopped being finite between t = {:.6g} and t = {:.6g}; the results before that "
      "are kept in {}\n    {}",
      timeline_.time(last_finite_step_), timeline_.time(step),
      description_.output.directory.string(),
      cause_of_failure(description_, last_finite_step_, step)));
}

}  // namespace wigner
