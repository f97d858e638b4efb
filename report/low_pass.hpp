#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/expression/functions.hpp"
#include "core/grid.hpp"

namespace wigner::report {

/// Keeps one in `stride` points of a periodic axis, after taking out the waves that those cannot
/// hold. Means over blocks would turn them into longer fringes, which the state does not have.
class LowPass {
 public:
  LowPass(Index points, Index stride) : points_(points), stride_(stride) {
    const Index reach = stride == 1 ? 0 : reach_in_strides * stride;
    for (Index offset = -reach; offset <= reach; ++offset) {
      const auto distance = static_cast<double>(offset);
      const double window =
          std::cos(std::numbers::pi / 2 * distance / static_cast<double>(reach + 1));
      weights_.push_back(functions::sinc(2 * std::numbers::pi * distance / shortest_period()) *
                         window * window);
    }
    const double sum = std::reduce(weights_.begin(), weights_.end());
    for (double& weight : weights_) weight /= sum;
  }

  [[nodiscard]] Index kept_points() const { return ceil_div(points_, stride_); }

  /// Of the wave that keeps half its height, in points of the grid.
  [[nodiscard]] double shortest_period() const {
    return period_in_strides * static_cast<double>(stride_);
  }

  /// Calls add(kept, weight) for each kept point to which this point of the grid contributes.
  void spread(Index point, auto add) const {
    const Index reach = std::ssize(weights_) / 2;
    for (const Index image : {point - points_, point, point + points_}) {
      const Index first = ceil_div(std::max<Index>(image - reach, 0), stride_);
      for (Index kept = first; kept < kept_points() && kept * stride_ <= image + reach; ++kept) {
        add(kept, weights_[kept * stride_ - image + reach]);
      }
    }
  }

 private:
  // With these, under 1% is left of any wave that the kept points cannot hold.
  static constexpr Index reach_in_strides = 8;
  static constexpr double period_in_strides = 2.5;

  Index points_;
  Index stride_;
  std::vector<double> weights_;
};

}  // namespace wigner::report
