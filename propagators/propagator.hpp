#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "core/measurements.hpp"
#include "core/scheme.hpp"
#include "propagators/factored_probes.hpp"
#include "propagators/state.hpp"

namespace wigner {

/// All that a propagator is told. It names no physical term and no observable.
struct Problem {
  Grid grid;
  Scheme scheme;
  FactoredProbes probes;
  Precision precision = Precision::float64;

  [[nodiscard]] double state_bytes() const { return grid.bytes(real_bytes(precision)); }
};

/// Where `advance` leaves the state.
enum class Landing : std::uint8_t {
  whole_step,  ///< Ready to be looked at.
  in_flight,   ///< With the next step's opening half kick merged in, which saves a pass.
};

/// Steps a state, which must outlive it. This class orders the stages; a back end carries them out.
class Propagator {
 public:
  Propagator(Problem problem, State& state);
  Propagator(const Propagator&) = delete;
  Propagator& operator=(const Propagator&) = delete;
  virtual ~Propagator() = default;

  [[nodiscard]] Step step() const { return step_; }

  /// Steps on to `last` with no round trip to the host. Returns the sums at the steps on the way
  /// that are multiples of `every`, and at the end of the timeline.
  std::vector<Sums> advance(Step last, Step every, Landing landing);

  // These two need the state at a whole step.
  [[nodiscard]] State& state() const;
  Sums measure();

 protected:
  /// What one pass does around the whole step at some time, in this order.
  struct Kick {
    bool close = false;   ///< The half kick that ends the step before.
    bool record = false;  ///< As `record_sums`.
    bool open = false;    ///< The half kick that begins the step after.
  };

  [[nodiscard]] const Problem& problem() const { return problem_; }

  /// Carries out a recording kick in three parts, for a back end that cannot merge them.
  void kick_around_record(double time, Kick parts);

 private:
  virtual void kick(double time, Kick parts) = 0;
  virtual void apply_inner(std::size_t stage, double time) = 0;

  /// Queues the sum of each term of the probes.
  virtual void record_sums(double time) = 0;

  /// Waits for all work, and hands over the sums queued since the last call, record by record.
  virtual std::vector<double> take_records() = 0;

  void require_whole_step() const;
  std::vector<Sums> collect(std::span<const Step> steps);

  Problem problem_;
  State& state_;
  Step step_ = 0;
  Landing landing_ = Landing::whole_step;
};

/// One of the three ways of stepping, on its hardware. Its propagators take only its own states.
struct Backend {
  std::function<std::unique_ptr<State>(const Grid&, Precision)> make_state;
  std::function<std::unique_ptr<Propagator>(Problem, State&)> make_propagator;
};

}  // namespace wigner
