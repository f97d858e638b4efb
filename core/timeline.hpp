#pragma once

#include <cstdint>

namespace wigner {

using Step = std::int64_t;

inline constexpr Step most_steps = 1'000'000'000;

/// Equal steps from 0 to `end`. Step n is the whole-step state at time(n).
struct Timeline {
  double end = 1;
  Step steps = 1;

  /// The fewest equal steps that exceed `largest_step` by no more than a part in 10^9.
  static Timeline covering(double end, double largest_step);

  [[nodiscard]] double step_size() const { return end / static_cast<double>(steps); }
  [[nodiscard]] double time(Step step) const;

  /// The first step after `step` that is the nearest to a multiple of `interval`, or else the last.
  [[nodiscard]] Step next_multiple(double interval, Step step) const;
};

/// How nearly a step must divide the duration to be taken as it is, as a fraction of the step.
inline constexpr double step_tolerance = 1e-9;

}  // namespace wigner
