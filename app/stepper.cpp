#include "app/stepper.hpp"

#include "core/equation.hpp"

namespace wigner {

Stepper::Stepper(const Description& description, Problem problem, Backend backend, State& state,
                 Step step, Landing landing)
    : description_(description),
      problem_(std::move(problem)),
      backend_(std::move(backend)),
      state_(state),
      propagator_(backend_.make_propagator(problem_, state)) {
  propagator_->take_over_at(step, landing);
}

std::vector<Sums> Stepper::advance(Step last, Cadence cadence, Landing landing) {
  const Step last_equal = description_.timeline.last_equal_step();
  if (last < last_equal) return propagator_->advance(last, cadence, landing);

  std::vector<Sums> sums;
  if (step() < last_equal) sums = propagator_->advance(last_equal, cadence, Landing::whole_step);
  if (last > last_equal) {
    change_to_last_step();
    sums.push_back(propagator_->advance(last, cadence, Landing::whole_step).front());
  }
  return sums;
}

void Stepper::change_to_last_step() {
  Description shorter = description_;
  shorter.timeline = description_.timeline.last_step_alone();
  problem_.scheme = real_time(shorter);
  propagator_.reset();  // The memory may not hold two.
  propagator_ = backend_.make_propagator(problem_, state_);
}

}  // namespace wigner
