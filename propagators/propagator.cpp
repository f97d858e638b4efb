#include "propagators/propagator.hpp"

#include <algorithm>
#include <stdexcept>

#include "propagators/field_solver.hpp"

namespace wigner {

Problem with_field_of(State& state, Problem problem) {
  Scheme& scheme = problem.scheme;
  if (!scheme.field) return problem;
  if (!problem.field_solver)
    problem.field_solver = dynamic_cast<LocalState&>(state).make_field_solver(
        scheme.field->first, scheme.field->second, scheme.timeline.first_time);
  const auto bind = [&](Expression& a) { a = bound(a, problem.field_solver->coefficients()); };
  const auto bind_stage = [&](Multiply& stage) {
    if (!stage.field_delay) return;
    bind(stage.phase);
    bind(stage.damping);
  };
  bind_stage(scheme.half_kick);
  for (Stage& stage : scheme.body) {
    if (auto* const multiply = std::get_if<Multiply>(&stage)) bind_stage(*multiply);
  }
  std::ranges::for_each(problem.probes.integrands, bind);
  std::ranges::for_each(problem.probes.terms, bind, &FactoredProbes::Term::weight);
  return problem;
}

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

  if (stagger_ == Stagger::whole_step) open(timeline.time(step_));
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

void Propagator::open(double time) {
  update_field(time);
  kick(time, {.open = true});
  end_opening();
}

void Propagator::run_body(double start) {
  for (const auto& pass : body_) pass(start);
}

void Propagator::take_step(double start, double end, Kick parts) {
  run_body(start);
  update_field(end);
  kick(end, parts);
  if (parts.open) end_opening();
}

void Propagator::end_opening() {
  for (const auto& pass : opening_) pass(0);
}

void Propagator::update_field(double time) const {
  if (problem_.field_solver) problem_.field_solver->update(time);
}

void Propagator::add_field_update(std::optional<double> delay) {
  if (delay) add_pass([this, later = *delay](double time) { update_field(time + later); });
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
  update_field(problem_.scheme.timeline.time(step_));
  record_sums(problem_.scheme.timeline.time(step_));
  return collect({&step_, 1}).front();
}

}  // namespace wigner
