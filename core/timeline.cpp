#include "core/timeline.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/decimal.hpp"

namespace wigner {
namespace {

constexpr double epsilon = std::numeric_limits<double>::epsilon();

Step steps_to_cover(double duration, double step) {
  const double ratio = duration / step;
  const double nearest = std::round(ratio);
  const bool divides = std::abs(ratio - nearest) <= step_tolerance * ratio;
  return std::max<Step>(1, static_cast<Step>(divides ? nearest : std::ceil(ratio)));
}

}  // namespace

Timeline Timeline::covering(double end, double largest_step) {
  return {end, steps_to_cover(end, largest_step)};
}

double Timeline::time(Step step) const {
  if (step == steps) return end;
  const double time = start + static_cast<double>(step - first) * step_size;
  return as_typed(time, 2 * epsilon * time);
}

Step Timeline::next_multiple(double interval, Step step) const {
  if (interval >= end) return steps;
  const double stride = interval / step_size;
  if (stride <= 1) return std::min(step + 1, steps);
  const double step_of_time_zero = static_cast<double>(first) - start / step_size;
  auto multiple = static_cast<Step>((static_cast<double>(step) - step_of_time_zero) / stride);
  Step nearest = step;
  while (nearest <= step) {
    nearest = std::llround(step_of_time_zero + static_cast<double>(++multiple) * stride);
  }
  return std::min(nearest, steps);
}

Step Timeline::multiples_of(double interval) const {
  return interval <= step_size ? steps : steps_to_cover(end, interval);
}

Step Timeline::last_equal_step() const {
  const double equal_end = start + static_cast<double>(steps - first) * step_size;
  return std::abs(equal_end - end) <= 8 * epsilon * end ? steps : steps - 1;
}

Timeline Timeline::last_step_alone() const {
  const double before = time(steps - 1);
  return {
      .end = end, .steps = steps, .step_size = end - before, .first = steps - 1, .start = before};
}

Timeline Timeline::continued(Step step, double new_end) const {
  Timeline next = *this;
  if (step > last_equal_step()) {
    next.first = steps;
    next.start = end;
  }
  next.end = new_end;
  next.steps = std::max(step + 1, next.first + steps_to_cover(new_end - next.start, step_size));
  return next;
}

}  // namespace wigner
