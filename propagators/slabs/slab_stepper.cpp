#include "propagators/slabs/slab_stepper.hpp"

#include <map>

namespace wigner::slabs {

SlabStepper::SlabStepper(const Problem& whole, Slab& slab, bool alternates)
    : slab_(slab), plan_(whole, slab.partition, alternates), terms_(whole.probes.terms.size()) {
  for (const SlabPlan::Part& part : plan_.parts) slab.backend.expect(part.problem);
  // A mean field is large, so the parts of one split share its solver, and the state that this
  // reads.
  std::map<Axis, std::pair<std::shared_ptr<LocalState>, std::shared_ptr<FieldSolver>>> of_fields;
  for (auto [split, problem] : plan_.parts) {
    std::shared_ptr<LocalState> state = slab.view(split, problem.grid);
    if (problem.scheme.field) {
      if (!of_fields.contains(split))
        of_fields[split] = {state, with_field_of(*state, problem).field_solver};
      std::tie(state, problem.field_solver) = of_fields[split];
    }
    std::unique_ptr<Propagator> propagator = slab.backend.compile(problem, *state);
    parts_.push_back({std::move(state), std::move(propagator)});
  }
}

Propagator& SlabStepper::ready(std::size_t part, const Moment& now) {
  const auto& [state, propagator] = parts_[part];
  state->expect_size(now.unit);
  propagator->take_over_at(now.timeline, now.step, Stagger::whole_step);
  return *propagator;
}

std::size_t SlabStepper::settle_at(Step step) {
  const SlabPlan::Leg& last = plan_.route_to(step).back();
  slab_.exchange(last.to);
  return last.then.value_or(0);
}

void SlabStepper::take_step(const Moment& now, double start, double end, Propagator::Kick parts) {
  settle_at(now.step - 1);
  const SlabPlan::Route& route = plan_.route_to(now.step);
  for (const SlabPlan::Leg& leg : route) {
    Slab::RowWork work;
    if (const std::optional<std::size_t> part = leg.on_rows) {
      LocalState& rows = *parts_[*part].state;
      work = {rows.grid()[Axis::x].points, [&, number = *part](void* cells) {
                rows.move_to(cells);
                ready(number, now).run_body(start);
              }};
    }
    slab_.exchange(leg.to, work);
    if (!leg.then) continue;
    Propagator& propagator = ready(*leg.then, now);
    if (&leg != &route.back()) {
      propagator.run_body(start);
      continue;
    }
    propagator.take_step(start, end, parts);
    if (parts.record) recorders_.push_back(*leg.then);
  }
}

void SlabStepper::open(const Moment& now, double time) {
  ready(settle_at(now.step), now).open(time);
}

void SlabStepper::record_sums(const Moment& now, double time) {
  Propagator& propagator = ready(recorders_.emplace_back(settle_at(now.step)), now);
  propagator.update_field(time);
  propagator.record_sums(time);
}

std::vector<double> SlabStepper::take_records() {
  // Each part with a kick is asked, so that this waits for all work.
  std::map<std::size_t, std::vector<double>> of_part;
  for (const SlabPlan::Route& route : plan_.routes) {
    const std::size_t part = route.back().then.value_or(0);
    of_part[part] = parts_[part].propagator->take_records();
  }
  std::vector<double> records;
  std::map<std::size_t, std::size_t> taken;
  for (const std::size_t part : std::exchange(recorders_, {})) {
    const auto record = std::span(of_part[part]).subspan(taken[part]++ * terms_, terms_);
    records.insert(records.end(), record.begin(), record.end());
  }
  slab_.processes().sum(records);
  return records;
}

}  // namespace wigner::slabs
