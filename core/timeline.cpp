#include "core/timeline.hpp"

#include <algorithm>
#include <cmath>

namespace wigner {

Timeline Timeline::covering(double end, double largest_step) {
  const double ratio = end / largest_step;
  const double nearest = std::round(ratio);
  const bool divides = std::abs(ratio - nearest) <= step_tolerance * ratio;
  return {end, std::max<Step>(1, static_cast<Step>(divides ? nearest : std::ceil(ratio)))};
}

double Timeline::time(Step step) const {
  // The extra digits make step 3 of 10 to the end 1 exactly 0.3, as a notebook would ask for it.
  const long double fraction = static_cast<long double>(step) / static_cast<long double>(steps);
  return static_cast<double>(end * fraction);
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
