#pragma once

#include <cstdint>

#include "app/console.hpp"
#include "app/stepper.hpp"
#include "app/stop_request.hpp"
#include "observables/health.hpp"
#include "outputs/run_output.hpp"

namespace wigner {

enum class Ending : std::uint8_t {
  finished,
  stopped,   ///< On request.
  doubtful,  ///< By a warning, as health.action asks.
};

/// The steps that this process has taken.
struct Speed {
  Step steps = 0;
  double seconds = 0;  ///< With the sums at each step, and nothing else.

  [[nodiscard]] double seconds_per_step() const {
    return steps == 0 ? 0 : seconds / static_cast<double>(steps);
  }
};

/// Steps on, shows the state to the watch, and hands series, frames, snapshots and checkpoints to
/// the output. What the clock decides changes no result.
class TimeLoop {
 public:
  /// Between frames, the spectra are looked at every `steps_between_looks`.
  TimeLoop(const Description& description, const Series& series, Stepper& stepper, Health& health,
           RunOutput& output, Console& console, Step steps_between_looks);

  /// Closes the output however it ends. Throws a RunError if the state stops being finite.
  Ending run(const StopRequest& stop);

  [[nodiscard]] const Speed& speed() const { return speed_; }
  [[nodiscard]] Progress progress() const;

 private:
  Ending step_to_an_ending(const StopRequest& stop);
  void close_output(Ending ending);
  void take_batch();
  void record(const std::vector<Sums>& sums);
  void look(bool is_frame);
  void take_snapshot();
  void keep_results_safe();
  void show_progress();
  void give_warnings();

  CellSums project();
  void require_finite_state();
  [[noreturn]] void fail_at(Step step);

  [[nodiscard]] double time() const { return timeline_.time(stepper_.step()); }
  [[nodiscard]] Remarks remarks(std::string error = "") const {
    return {console_.warnings(), speed_.seconds_per_step(), std::move(error)};
  }

  const Description& description_;
  const Timeline& timeline_;
  const Series& series_;
  Stepper& stepper_;
  Health& health_;
  RunOutput& output_;
  Console& console_;
  Step steps_between_looks_;

  Stopwatch since_start_;
  Stopwatch since_checkpoint_;
  Speed speed_;
  Step last_finite_step_;
};

}  // namespace wigner
