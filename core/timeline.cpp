#include "core/timeline.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "support/decimal.hpp"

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

Timeline Timeline::covering(double end, double largest_step, double start) {
  return {end, steps_to_cover(end - start, largest_step), start};
}

bool Timeline::is_later(double time, double other) const {
  return time - other > step_tolerance * (other - start) + 2 * epsilon * std::abs(other);
}

double Timeline::time(Step step) const {
  if (step == steps) return end;
  if (step == first) return first_time;
  const double elapsed = static_cast<double>(step - first) * step_size;
  const double time = first_time + elapsed;
  const std::pair asked{time,
                        2 * epsilon * std::max({std::abs(time), std::abs(first_time), elapsed})};
  // Each step asks for its time again and again, and `as_typed` is slow.
  thread_local std::pair<std::pair<double, double>, double> last;
  if (last.first != asked) last = {asked, as_typed(time, asked.second)};
  return last.second;
}

Step Timeline::next_multiple(double interval, Step step) const {
  if (interval >= duration()) return steps;
  const double stride = interval / step_size;
  if (interval <= row_step()) return std::min((step / substeps + 1) * substeps, steps);
  const double step_of_start = static_cast<double>(first) - (first_time - start) / step_size;
  auto multiple =
      static_cast<Step>((static_cast<double>(step - step % substeps) - step_of_start) / stride);
  Step nearest = step;
  while (nearest <= step) {
    const double place = step_of_start + static_cast<double>(++multiple) * stride;
    nearest = substeps * std::llround(place / static_cast<double>(substeps));
  }
  return std::min(nearest, steps);
}

Step Timeline::multiples_of(double interval) const {
  return interval <= row_step() ? (steps + substeps - 1) / substeps
                                : steps_to_cover(duration(), interval);
}

Step Timeline::last_equal_step() const {
  const double equal_end = first_time + static_cast<double>(steps - first) * step_size;
  const double rounding = 8 * epsilon * std::max(std::abs(end), std::abs(start));
  return std::abs(equal_end - end) <= rounding ? steps : steps - 1;
}

Timeline Timeline::last_step_alone() const {
  const double before = time(steps - 1);
  return {.end = end,
          .steps = steps,
          .start = start,
          .step_size = end - before,
          .first = steps - 1,
          .first_time = before,
          .substeps = substeps};
}

Timeline Timeline::continued(Step step, double new_end) const {
  Timeline next = *this;
  if (step > last_equal_step()) {
    next.first = steps;
    next.first_time = end;
  }
  next.end = new_end;
  next.steps =
      std::max(step + 1, next.first + steps_to_cover(new_end - next.first_time, step_size));
  return next;
}

}  // namespace wigner
