#pragma once

#include <algorithm>
#include <vector>

#include "core/grid.hpp"

namespace wigner::report {

/// Keeps one in `stride` points of a periodic axis, after taking out the waves that those cannot
/// hold. Means over blocks would turn them into longer fringes, which the state does not have.
class LowPass {
 public:
  LowPass(Index points, Index stride);

  [[nodiscard]] Index kept_points() const { return parts_of(points_, stride_); }

  /// Of the wave that keeps half its height, in points of the grid.
  [[nodiscard]] double shortest_period() const;

  /// Calls add(kept, weight) for each kept point to which this point of the grid contributes.
  void spread(Index point, auto add) const {
    const Index reach = std::ssize(weights_) / 2;
    for (const Index image : {point - points_, point, point + points_}) {
      const Index first = parts_of(std::max<Index>(image - reach, 0), stride_);
      for (Index kept = first; kept < kept_points() && kept * stride_ <= image + reach; ++kept) {
        add(kept, weights_[kept * stride_ - image + reach]);
      }
    }
  }

 private:
  Index points_;
  Index stride_;
  std::vector<double> weights_;
};

}  // namespace wigner::report
