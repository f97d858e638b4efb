#pragma once

#include "app/console.hpp"
#include "app/summary.hpp"
#include "observables/series_watch.hpp"
#include "outputs/run_output.hpp"
#include "propagators/propagator.hpp"

namespace wigner {

/// Steps a propagator to the end, and hands series, frames and snapshots to the output.
class TimeLoop {
 public:
  TimeLoop(const Description& description, const Series& series, Propagator& propagator,
           RunOutput& output, Console& console)
      : description_(description),
        series_(series),
        propagator_(propagator),
        output_(output),
        console_(console),
        watch_(description, series) {}

  /// Throws a RunError if the state stops being finite. The output then holds all before that.
  void run();

  [[nodiscard]] const Statistics& statistics() const { return statistics_; }

 private:
  void advance_to(Step pause);
  void record(const std::vector<Sums>& sums);
  void show_progress();
  void take_frame();
  void take_snapshot();
  [[nodiscard]] Step next_snapshot() const;
  [[noreturn]] void fail_at(Step step) const;

  const Description& description_;
  const Series& series_;
  Propagator& propagator_;
  RunOutput& output_;
  Console& console_;

  SeriesWatch watch_;
  Stopwatch stopwatch_;
  Statistics statistics_;
  Step last_finite_step_ = 0;
};

}  // namespace wigner
