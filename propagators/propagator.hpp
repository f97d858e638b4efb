#pragma once

#include "core/scheme.hpp"
#include "propagators/factored_probes.hpp"
#include "propagators/state.hpp"

namespace wigner {

namespace slabs {
class SlabStepper;
}

/// All that a propagator is told. It names no physical term and no observable.
struct Problem {
  Grid grid;
  Scheme scheme;
  FactoredProbes probes;
  Precision precision = Precision::float64;
  std::shared_ptr<FieldSolver> field_solver = nullptr;  ///< See `with_field_of`.
  bool has_a_kick = true;  ///< If not, it is a part of a step on slabs, and only its body is run.

  [[nodiscard]] double state_bytes() const { return grid.bytes(real_bytes(precision)); }
};

/// If it has a mean field: with a solver for that of the state, unless it has one, to which all its
/// expressions are bound. A back end takes this step first.
Problem with_field_of(State& state, Problem problem);

/// Where `advance` leaves the state.
enum class Stagger : std::uint8_t {
  whole_step,       ///< Ready to be measured.
  half_kick_ahead,  ///< With the next step's opening half kick merged in, which saves a pass.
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

/// A compiled step, which takes a state along its timeline. The state must outlive it. A back end
/// gets the whole scheme, and turns it into passes as it likes.
class Propagator {
 public:
  Propagator(Problem problem, State& state);
  Propagator(const Propagator&) = delete;
  Propagator& operator=(const Propagator&) = delete;
  virtual ~Propagator() = default;

  [[nodiscard]] Step step() const { return step_; }
  [[nodiscard]] Stagger stagger() const { return stagger_; }

  /// For a state that stands there, on a timeline with the same size of step.
  void take_over_at(const Timeline& timeline, Step step, Stagger stagger);
  [[nodiscard]] double step_size() const { return problem_.scheme.timeline.step_size; }

  /// Steps on to `last` with no round trip to the host, and returns the sums on the way.
  std::vector<Sums> advance(Step last, Cadence cadence, Stagger stagger);

  /// Needs the state at a whole step.
  Sums measure();

  /// What one pass does around the whole step at some time, in this order.
  struct Kick {
    bool close = false;   ///< The half kick that ends the step before.
    bool record = false;  ///< As `record_sums`.
    bool open = false;    ///< The half kick that begins the step after.
  };

 protected:
  [[nodiscard]] const Problem& problem() const { return problem_; }

  /// Appends to what a step does between its kicks. The argument is the time of the step's start.
  void add_pass(std::function<void(double)> pass) { body_.push_back(std::move(pass)); }

  /// Before the passes of a stage, for one that looks up the mean field.
  void add_field_update(std::optional<double> delay);

  /// Makes the passes so far those of `Scheme::after_opening`.
  void end_opening_passes() { opening_ = std::exchange(body_, {}); }

  /// Whether a record at this step has the occasional probes too.
  [[nodiscard]] bool is_full_record(Step step) const;

  /// Carries out a recording kick in three parts, for a back end that cannot merge them.
  void kick_around_record(double time, Kick parts);

  /// All from the opening half kick on.
  virtual void take_step(double start, double end, Kick parts);

 private:
  friend class slabs::SlabStepper;

  /// One that closes a step always follows its body, so a back end may merge the two.
  virtual void kick(double time, Kick parts) = 0;

  /// Queues the sum of each term of the probes.
  virtual void record_sums(double time) = 0;

  /// Waits for all work, and hands over the sums queued since the last call, record by record.
  virtual std::vector<double> take_records() = 0;

  void update_field(double time) const;
  void open(double time);
  void run_body(double start);
  void end_opening();
  std::vector<Sums> collect(std::span<const Step> steps);

  Problem problem_;
  State& state_;
  std::vector<std::function<void(double)>> opening_;
  std::vector<std::function<void(double)>> body_;
  Step step_;
  Stagger stagger_ = Stagger::whole_step;
};

/// One of the three ways of stepping, on its hardware. Its propagators take only its own states.
struct Backend {
  std::function<std::unique_ptr<State>(const Grid&, Precision)> make_state;
  std::function<std::unique_ptr<Propagator>(Problem, State&)> compile;
  /// A state in memory that is there already, for the slab of a process.
  std::function<std::unique_ptr<LocalState>(const Grid&, Precision, const BorrowedMemory&)>
      make_view = nullptr;

  /// A hint that this propagator comes soon, so that its kernels compile while the state is built.
  std::function<void(const Problem&)> expect = [](const Problem& /*problem*/) {};
};

}  // namespace wigner
