#pragma once

#include "propagators/field_solver.hpp"
#include "simulation/setup.hpp"
#include "simulation/two_times.hpp"

namespace wigner {

class Simulation;

/// W has overflowed, or is no longer a number.
class NotFinite : public RunError {
 public:
  using RunError::RunError;
};

/// Is told what a simulation does, on the thread that drives it.
class Observer {
 public:
  virtual ~Observer() = default;

  /// The description has passed its first checks, and the state is yet to be built.
  virtual void on_setup(const Setup& /*setup*/) {}
  virtual void on_building(double /*done*/, const std::string& /*status*/) {}
  virtual void on_finding(const Finding& /*finding*/) {}

  virtual void on_start(const Simulation& /*simulation*/) {}      ///< Of each `advance`.
  virtual void on_rows(const Records& /*rows*/) {}                ///< Of `Series::quantities`.
  virtual void on_frame(const Records& /*frame*/) {}              ///< Of `frame_quantities`.
  virtual void on_snapshot(double /*time*/, State& /*state*/) {}  ///< But for that at the end.
  /// About ten times a second or more. The state may be half a kick ahead.
  virtual void on_progress(Simulation& /*simulation*/) {}

  virtual bool wants_stop() { return false; }
  /// If so, a stop may leave the state half a kick ahead, and then changes no later bit.
  [[nodiscard]] virtual bool stores_half_kicks() const { return false; }
};

using Observers = std::vector<Observer*>;

/// Keeps the series in memory. After a change to the simulation, their last time comes again.
struct Recorder : Observer {
  void on_rows(const Records& rows) override { series.append(rows); }

  Records series;
};

enum class Ending : std::uint8_t {
  finished,
  stopped,  ///< By an observer.
  warned,   ///< By a finding, as health.action asks.
};

/// Where a simulation stands.
struct Progress {
  Timeline timeline;  ///< It ends where the latest `advance` was to end.
  Step step = 0;
  bool is_half_kick_ahead = false;  ///< The state has had the opening half kick of the next step.
  HealthLog health;
};

/// The steps that one object has taken.
struct Speed {
  Step steps = 0;
  double seconds = 0;  ///< With the sums at each step, and nothing else.

  [[nodiscard]] double seconds_per_step() const {
    return steps == 0 ? 0 : seconds / static_cast<double>(steps);
  }
};

/// A description, a state and a time. Bad input throws an InputError, and changes nothing. Several
/// simulations can run side by side, each on one thread at a time.
class Simulation {
 public:
  /// Checks the description, and builds its initial state.
  explicit Simulation(const Description& description, Observers first = {});
  /// Goes on from the `states` that `load` writes.
  Simulation(const Description& description, Progress progress,
             const std::function<void(const States&)>& load, Observers first);

  /// Steps to any later time, with a shorter last step if need be, and measures on the way and
  /// there. What the clock decides changes no result. Throws a RunError if W stops being finite.
  Ending advance(double until);

  /// Goes on from the present time under another description, whose initial state is not used.
  /// W is interpolated if the grid differs.
  void set_model(Description next);
  void regrid(const Grid& grid);
  /// Replaces W, which is interpolated if need be, but not normalised. The survival and the
  /// correlations then count from the present.
  void set_state(const std::shared_ptr<StateSource>& source);
  /// Acts on W at the present time.
  void apply(const Stages& stages);
  [[nodiscard]] Simulation clone(Observers first = {}) const;

  [[nodiscard]] const Setup& setup() const { return *setup_; }
  [[nodiscard]] const Description& description() const { return setup_->description; }
  [[nodiscard]] const Progress& progress() const { return progress_; }
  [[nodiscard]] double time() const { return progress_.timeline.time(progress_.step); }
  [[nodiscard]] const Speed& speed() const { return speed_; }
  [[nodiscard]] bool must_stop_for_a_finding() const;

  /// Once it has been seen to be finite.
  State& state();
  /// That, and then those that the series of two times need.
  States states();

  /// In the same kind of memory, with cells that hold W in this unit.
  [[nodiscard]] std::shared_ptr<State> copy_of_state(double unit) const;
  /// The present record of `frame_quantities`.
  Records frame();

  /// Frees its memory. From then on it can only say where it stands.
  void release_state();
  [[nodiscard]] bool has_state() const { return state_ != nullptr; }
  /// Keeps a number with the progress, and so in any checkpoint.
  void remember(const std::string& name, double value) {
    progress_.health.statistics[name] = value;
  }

  Observers observers;  ///< They must outlive their place here.

 private:
  Simulation() = default;
  void start(const std::vector<Finding>& findings);
  void adopt(const Description& next, std::shared_ptr<StateSource> source, const std::string& key,
             bool is_a_change);
  void let_events_act(double after, double until);
  void start_two_times();
  void drop_propagators();
  std::vector<Sums> step_all(Step last, Cadence cadence, Stagger stagger);
  Sums measure_all();
  void restart_measuring(bool drifts_on);
  void require_whole_step() const;
  Listener listener();
  void notify(auto event, auto&&... arguments) {
    for (Observer* const observer : observers) std::invoke(event, observer, arguments...);
  }

  Step aim_at(double until);
  void compile(const Timeline& timeline);
  void take_batch(bool is_last);
  [[nodiscard]] Step next_cut_step() const;
  std::vector<Sums> take_cut_step();
  Records frame_of(CellSums sums, const PerAxis<double>& spectral_tails);
  void record(std::vector<Sums> sums, Step every);
  void check_spectra(bool is_frame);
  void tell_new_findings();
  CellSums project();
  [[noreturn]] void fail_at(Step step);

  std::shared_ptr<const Setup> setup_;
  Progress progress_;
  std::shared_ptr<State> state_;
  std::unique_ptr<Propagator> propagator_;
  TwoTimes two_times_;
  std::unique_ptr<HostField> field_of_frames_;
  std::unique_ptr<Propagator> shifter_;  ///< For `negative_volume`.
  bool is_measured_ = false;             ///< Whether the observers have had the present state.
  Step last_finite_step_ = 0;
  Speed speed_;
};

}  // namespace wigner
