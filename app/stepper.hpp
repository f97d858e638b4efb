#pragma once

#include <memory>
#include <vector>

#include "core/description.hpp"
#include "propagators/propagator.hpp"

namespace wigner {

/// Takes a state along a run's timeline. A propagator has one size of step, so a shorter last step
/// gets one of its own.
class Stepper {
 public:
  /// The state is at this step, and must outlive the stepper.
  Stepper(const Description& description, Problem problem, Backend backend, State& state, Step step,
          Landing landing);

  [[nodiscard]] Step step() const { return propagator_->step(); }
  [[nodiscard]] Landing landing() const { return propagator_->landing(); }

  /// As it stands, which may be in flight.
  [[nodiscard]] State& state() const { return state_; }

  Sums measure() { return propagator_->measure(); }

  /// As Propagator::advance, but it never lands in flight before a shorter step.
  std::vector<Sums> advance(Step last, Cadence cadence, Landing landing);

 private:
  void change_to_last_step();

  const Description& description_;
  Problem problem_;
  Backend backend_;
  State& state_;
  std::unique_ptr<Propagator> propagator_;
};

}  // namespace wigner
