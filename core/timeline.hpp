#pragma once

#include <cstdint>

namespace wigner {

using Step = std::int64_t;

inline constexpr Step most_steps = 1'000'000'000;

/// Steps from `start` to `end`. Step n is the whole-step state at time(n).
///
/// A run takes equal steps. One that is given another end keeps their size, so its last step may be
/// shorter. After such a step the equal ones start anew, at the step `first`.
struct Timeline {
  double end = 1;
  Step steps = 1;
  double start = 0;
  double step_size = (end - start) / static_cast<double>(steps);
  Step first = 0;
  double first_time = start;
  Step substeps = 1;  ///< Rows, frames and snapshots fall only on the multiples of this.

  /// The fewest equal steps that exceed `largest_step` by no more than a part in 10^9.
  static Timeline covering(double end, double largest_step, double start = 0);

  /// For one that has not begun: with each step of the config cut into this many.
  [[nodiscard]] Timeline subdivided(Step parts) const {
    Timeline finer{end, steps / substeps * parts, start};
    finer.substeps = parts;
    return finer;
  }

  /// The step of the config.
  [[nodiscard]] double row_step() const { return step_size * static_cast<double>(substeps); }

  [[nodiscard]] double duration() const { return end - start; }

  /// The time at which this share of the run is done.
  [[nodiscard]] double time_at(double share) const { return start + share * duration(); }

  /// Whether `time` comes after `other` by more than rounding.
  [[nodiscard]] bool is_later(double time, double other) const;

  [[nodiscard]] double time(Step step) const;

  /// The next step that is nearest to a multiple of `interval` from the start, or else the last.
  [[nodiscard]] Step next_multiple(double interval, Step step) const;

  /// How many steps `next_multiple` gives in all, or up to one more.
  [[nodiscard]] Step multiples_of(double interval) const;

  /// Where the steps of `step_size` end: `steps`, or one before.
  [[nodiscard]] Step last_equal_step() const;

  /// The last step, with a size of its own.
  [[nodiscard]] Timeline last_step_alone() const;

  /// For a run that has reached `step`, and is now to end at a time after that.
  [[nodiscard]] Timeline continued(Step step, double new_end) const;
};

/// How nearly a step must divide the duration to be taken as it is, as a fraction of the step.
inline constexpr double step_tolerance = 1e-9;

}  // namespace wigner
