#include "core/timeline.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/decimal.hpp"

namespace wigner {

Timeline Timeline::covering(double end, double largest_step) {
  const double ratio = end / largest_step;
  const double nearest = std::round(ratio);
  const bool divides = std::abs(ratio - nearest) <= step_tolerance * ratio;
  return {end, std::max<Step>(1, static_cast<Step>(divides ? nearest : std::ceil(ratio)))};
}

double Timeline::time(Step step) const {
  if (step == steps) return end;
  const double time = static_cast<double>(step) * step_size();
  return as_typed(time, 2 * std::numeric_limits<double>::epsilon() * time);
}

Step Timeline::next_multiple(double interval, Step step) const {
  if (interval >= end) return steps;
  const double stride = interval / step_size();
  if (stride <= 1) return std::min(step + 1, steps);
  auto multiple = static_cast<Step>(static_cast<double>(step) / stride);
  Step nearest = step;
  while (nearest <= step) nearest = std::llround(static_cast<double>(++multiple) * stride);
  return std::min(nearest, steps);
}

}  // namespace wigner
