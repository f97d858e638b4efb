#include "outputs/report/low_pass.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

namespace wigner::report {
namespace {

// With these, under 1% is left of any wave that the kept points cannot hold.
constexpr Index reach_in_strides = 8;
constexpr double period_in_strides = 2.5;

double sinc(double u) {
  return u == 0 ? 1 : std::sin(std::numbers::pi * u) / (std::numbers::pi * u);
}

}  // namespace

LowPass::LowPass(Index points, Index stride) : points_(points), stride_(stride) {
  const Index reach = stride == 1 ? 0 : reach_in_strides * stride;
  for (Index offset = -reach; offset <= reach; ++offset) {
    const auto distance = static_cast<double>(offset);
    const double window =
        std::cos(std::numbers::pi / 2 * distance / static_cast<double>(reach + 1));
    weights_.push_back(sinc(2 * distance / shortest_period()) * window * window);
  }
  const double sum = std::reduce(weights_.begin(), weights_.end());
  for (double& weight : weights_) weight /= sum;
}

double LowPass::shortest_period() const { return period_in_strides * static_cast<double>(stride_); }

}  // namespace wigner::report
