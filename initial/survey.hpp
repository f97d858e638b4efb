#pragma once

#include <optional>

#include "core/expression/sampling.hpp"

namespace wigner::initial {

/// Finds the peak of a function of these axes by scans on a logarithmic scale, within the limits.
class Survey {
 public:
  Survey(Expression function, std::vector<Axis> axes, const PerAxis<Interval>& limits);

  /// The least distance from the peak at which it has fallen by drop(distance), on either side.
  [[nodiscard]] double distance_to_fall(Axis axis, const std::function<double(double)>& drop) const;

  /// The hull of where it is above level(highest). Empty if that has no end.
  std::optional<PerAxis<Interval>> above(const std::function<double(double)>& level);

  PerAxis<double> peak;
  double highest = -HUGE_VAL;

 private:
  [[nodiscard]] Points line(const PerAxis<double>& direction) const;
  [[nodiscard]] Points line(Axis axis) const;
  /// Moves the peak to the highest of these points, and returns their values.
  std::vector<double> climb(const Points& points);

  Expression function_;
  std::vector<Axis> axes_;
  PerAxis<Interval> limits_;
};

}  // namespace wigner::initial
