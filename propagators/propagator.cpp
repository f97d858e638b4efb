#include "propagators/propagator.hpp"

#include <stdexcept>

namespace wigner {

Propagator::Propagator(Problem problem, State& state)
    : problem_(std::move(problem)), state_(state), step_(problem_.scheme.timeline.first) {
  if (state.precision() != problem_.precision)
    throw std::logic_error("a state of another precision");
}

void Propagator::take_over_at(const Timeline& timeline, Step step, Stagger stagger) {
  problem_.scheme.timeline = timeline;
  step_ = step;
  stagger_ = stagger;
}

std::vector<Sums> Propagator::advance(Step last, Cadence cadence, Stagger stagger) {
  const Timeline& timeline = problem_.scheme.timeline;
  if (last <= step_ || last > timeline.steps) throw std::logic_error("no such step lies ahead");

  if (stagger_ == Stagger::whole_step) kick(timeline.time(step_), {.open = true});
  std::vector<Step> recorded;
  while (step_ < last) {
    ++step_;
    const Kick parts{.close = true,
                     .record = cadence.includes(step_) || step_ == timeline.steps,
                     .open = step_ < last || stagger == Stagger::half_kick_ahead};
    take_step(timeline.time(step_ - 1), timeline.time(step_), parts);
    if (parts.record) recorded.push_back(step_);
  }
  stagger_ = stagger;
  return collect(recorded);
}

void Propagator::take_step(double start, double end, Kick parts) {
  for (const auto& pass : body_) pass(start);
  kick(end, parts);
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
    sums.back().time = problem_.scheme.timeline.time(step);
  }
  return sums;
}

Sums Propagator::measure() {
  if (stagger_ != Stagger::whole_step) throw std::logic_error("the state is half a kick ahead");
  record_sums(problem_.scheme.timeline.time(step_));
  return collect({&step_, 1}).front();
}

}  // namespace wigner
