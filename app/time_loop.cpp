#include "app/time_loop.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "observables/frames.hpp"
#include "observables/sampling.hpp"

namespace wigner {
namespace {

/// How long the propagator runs between two looks at the progress. The state stays in flight
/// across them, so where they fall changes no bit of the results.
constexpr double seconds_per_batch = 0.1;

constexpr Step never = most_steps + 2;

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

void TimeLoop::run() {
  const Timeline& timeline = description_.timeline;
  const Output& output = description_.output;
  record({propagator_.measure()});
  take_frame();
  if (output.snapshots && output.snapshot_interval) take_snapshot();

  Step frame = 0;
  Step snapshot = next_snapshot();
  while (propagator_.step() < timeline.steps) {
    if (frame == propagator_.step()) {
      frame = timeline.next_multiple(output.projection_interval, frame);
    }
    advance_to(std::min(frame, snapshot));
    if (propagator_.step() == frame) take_frame();
    if (propagator_.step() == snapshot) {
      take_snapshot();
      snapshot = next_snapshot();
    }
  }
}

Step TimeLoop::next_snapshot() const {
  const Timeline& timeline = description_.timeline;
  if (!description_.output.snapshots) return never;
  return timeline.next_multiple(description_.output.snapshot_interval.value_or(timeline.end),
                                propagator_.step());
}

void TimeLoop::advance_to(Step pause) {
  while (propagator_.step() < pause) {
    // The batches at most double, in case the first steps were quicker than the rest.
    const double fitting = seconds_per_batch / std::max(statistics_.seconds_per_step(), 1e-9);
    const Step batch = std::clamp<Step>(static_cast<Step>(fitting), 1, statistics_.steps + 1);
    const Step last = std::min(pause, propagator_.step() + batch);

    const Stopwatch stepping;
    const std::vector<Sums> sums =
        propagator_.advance(last, description_.observables.every,
                            last == pause ? Landing::whole_step : Landing::in_flight);
    statistics_.stepping_seconds += stepping.seconds();
    statistics_.steps = last;
    record(sums);
    show_progress();
  }
  // No frame or snapshot is taken of a state that has not been seen to be finite.
  if (last_finite_step_ < pause && !state_is_finite(propagator_.measure())) fail_at(pause);
  last_finite_step_ = pause;
}

void TimeLoop::record(const std::vector<Sums>& sums) {
  const auto failure = std::ranges::find_if_not(sums, state_is_finite);
  if (failure != sums.begin()) {
    Records records = series_.interpret({sums.begin(), failure});
    last_finite_step_ = std::prev(failure)->step;
    statistics_.energy.add(records.values[series_.position_of("energy")]);
    statistics_.norm.add(records.values[series_.position_of("norm")]);
    for (const std::string& warning : watch_.inspect(records)) console_.warning(warning);
    output_.add_series(std::move(records));
  }
  if (failure != sums.end()) fail_at(failure->step);
}

void TimeLoop::show_progress() {
  const Timeline& timeline = description_.timeline;
  const Step step = propagator_.step();
  const double rate = static_cast<double>(step) / stopwatch_.seconds();
  const double seconds_left = std::round(static_cast<double>(timeline.steps - step) / rate);
  console_.show_progress(
      static_cast<double>(step) / static_cast<double>(timeline.steps),
      fmt::format("step {}/{}  t = {:.4g}  {:.{}f} steps/s  {} left", step, timeline.steps,
                  timeline.time(step), rate, rate < 100 ? 2 : 0, format_duration(seconds_left)));
}

void TimeLoop::take_frame() {
  output_.add_frame(interpret_frame(propagator_.state().project(),
                                    description_.timeline.time(propagator_.step()),
                                    description_.grid, description_.hamiltonian.hbar));
  ++statistics_.frames;
}

void TimeLoop::take_snapshot() {
  const Timeline& timeline = description_.timeline;
  output_.add_snapshot(timeline.time(propagator_.step()), propagator_.state(),
                       propagator_.step() == timeline.steps);
  ++statistics_.snapshots;
}

void TimeLoop::fail_at(Step step) const {
  const Timeline& timeline = description_.timeline;
  throw RunError(fmt::format(
      "the state stopped being finite between t = {:.6g} and t = {:.6g}; the results before that "
      "are kept in {}\n    {}",
      timeline.time(last_finite_step_), timeline.time(step), description_.output.directory.string(),
      cause_of_failure(description_, last_finite_step_, step)));
}

}  // namespace wigner
