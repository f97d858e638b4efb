#include "propagators/propagator.hpp"

#include <stdexcept>

namespace wigner {

Propagator::Propagator(Problem problem, State& state)
    : problem_(std::move(problem)), state_(state), step_(problem_.scheme.timeline.first) {
  if (state.precision() != problem_.precision)
    throw std::logic_error("a state of another precision");
}

void Propagator::take_over_at(Step step, Landing landing) {
  step_ = step;
  landing_ = landing;
}

std::vector<Sums> Propagator::advance(Step last, Cadence cadence, Landing landing) {
  const Scheme& scheme = problem_.scheme;
  const Timeline& timeline = scheme.timeline;
  if (last <= step_ || last > timeline.steps) throw std::logic_error("no such step lies ahead");

  if (landing_ == Landing::whole_step) kick(timeline.time(step_), {.open = true});
  std::vector<Step> recorded;
  while (step_ < last) {
    for (std::size_t stage = 0; stage < scheme.inner.size(); ++stage) {
      apply_inner(stage, timeline.time(step_));
    }
    ++step_;
    const Kick parts{.close = true,
                     .record = cadence.includes(step_) || step_ == timeline.steps,
                     .open = step_ < last || landing == Landing::in_flight};
    kick(timeline.time(step_), parts);
    if (parts.record) recorded.push_back(step_);
  }
  landing_ = landing;
  return collect(recorded);
}

bool Propagator::is_full_record(Step step) const {
  return step % problem_.probes.steps_between_full_records == 0 ||
         step == problem_.scheme.timeline.steps;
}

void Propagator::kick_around_record(double time, Kick parts) {
  if (parts.close) kick(time, {.close = true});
  record_sums(time);
  if (parts.open) kick(time, {.open = true});
}

std::vector<Sums> Propagator::collect(std::span<const Step> steps) {
  const std::vector<double> records = take_records();
  const std::size_t terms = problem_.probes.terms.size();
  std::vector<Sums> sums;
  sums.reserve(steps.size());
  for (const Step step : steps) {
    const auto record = std::span(records).subspan(sums.size() * terms, terms);
    sums.push_back(problem_.probes.assemble(step, is_full_record(step), record,
                                            problem_.grid.cell_volume(), state_.unit()));
  }
  return sums;
}

State& Propagator::state() const {
  require_whole_step();
  return state_;
}

Sums Propagator::measure() {
  require_whole_step();
  record_sums(problem_.scheme.timeline.time(step_));
  return collect({&step_, 1}).front();
}

void Propagator::require_whole_step() const {
  if (landing_ != Landing::whole_step) throw std::logic_error("the state is half a kick ahead");
}

}  // namespace wigner
