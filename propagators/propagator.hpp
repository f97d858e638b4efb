#pragma once

#include <array>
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

/// The steps at which sums are taken: the multiples of either number, and the last of the timeline.
struct Cadence {
  Cadence(Step stride) : Cadence(stride, stride) {}  // NOLINT(*-explicit-*)
  Cadence(Step stride, Step other_stride) : strides{stride, other_stride} {}

  [[nodiscard]] bool includes(Step step) const {
    return step % strides[0] == 0 || step % strides[1] == 0;
  }

  std::array<Step, 2> strides;
};

/// Steps a state, which must outlive it. This class orders the stages; a back end carries them out.
class Propagator {
 public:
  Propagator(Problem problem, State& state);
  Propagator(const Propagator&) = delete;
  Propagator& operator=(const Propagator&) = delete;
  virtual ~Propagator() = default;

  [[nodiscard]] Step step() const { return step_; }
  [[nodiscard]] Landing landing() const { return landing_; }

  /// For a state that another propagator has left there, and not at the timeline's first step.
  void take_over_at(Step step, Landing landing);

  /// Steps on to `last` with no round trip to the host, and returns the sums on the way.
  std::vector<Sums> advance(Step last, Cadence cadence, Landing landing);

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

  /// Whether a record at this step has the occasional probes too.
  [[nodiscard]] bool is_full_record(Step step) const;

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
  Step step_;
  Landing landing_ = Landing::whole_step;
};

/// One of the three ways of stepping, on its hardware. Its propagators take only its own states.
struct Backend {
  std::function<std::unique_ptr<State>(const Grid&, Precision)> make_state;
  std::function<std::unique_ptr<Propagator>(Problem, State&)> make_propagator;

  /// A hint that this propagator comes soon, so that its kernels compile while the state is built.
  std::function<void(const Problem&)> expect = [](const Problem& /*problem*/) {};
};

}  // namespace wigner
