#include "simulation/negativity.hpp"

#include <numbers>
#include <numeric>

namespace wigner {
namespace {

/// From one grid to the next, in cells. Sums of small multiples of these are far from whole, so
/// that no low harmonic of the error is the same on all grids.
constexpr PerAxis<double> stride{{-0.4625, -0.2603, -0.3516, 0.4117}};
constexpr std::size_t most_grids = 256;

/// A step of no length, which moves W by the time times the stride.
Scheme shifting(const Grid& grid) {
  const auto along = [&](AxisRange axes, double share) {
    Expression phase = 0;
    for (const Axis axis : grid.axes()) {
      if (!axes.contains(axis) || grid[axis].is_discrete()) continue;
      const double distance = share * stride[axis] * grid[axis].spacing();
      phase = phase + Expression::parameter("shift " + label_of(axis), distance) * Variable::time *
                          wave_number(axis);
    }
    return Multiply{.spectral = axes, .phase = phase, .damping = 0};
  };
  return {{0, 1, 0}, along(grid.momenta(), 0.5), {along(grid.positions(), 1)}};
}

/// The weights fall to 0 at both ends, so that a harmonic leaves less behind.
double tapered_mean(const std::vector<double>& sums) {
  double mean = 0;
  double weights = 0;
  for (std::size_t i = 0; i < sums.size(); ++i) {
    const double weight = std::sin(std::numbers::pi * static_cast<double>(i + 1) /
                                   static_cast<double>(sums.size() + 1));
    mean += weight * sums[i];
    weights += weight;
  }
  return mean / weights;
}

/// The law is fitted to the worst of oscillator levels and of cats at all angles. A few sums may
/// agree by chance, so their spread counts for more.
double error_of_mean(const std::vector<double>& sums) {
  const auto count = static_cast<double>(sums.size());
  const double mean = std::reduce(sums.begin(), sums.end()) / count;
  double variance = 0;
  for (const double sum : sums) variance += (sum - mean) * (sum - mean) / count;
  return 6 * std::sqrt(variance) * std::pow(count, -1.15) * (1 + 8 / std::pow(count - 1, 2));
}

}  // namespace

double negative_volume(const CellSums& sums, const Setup& setup, State& state,
                       std::unique_ptr<Propagator>& shifter) {
  const double tolerance = negativity_tolerance(setup.description.accuracy.tolerance.value_or(1));
  // One grid gives it to a fifth at worst.
  if (sums.negative <= 2.5 * tolerance * sums.total) return sums.negative;
  if (!shifter) {
    shifter = setup.backend().compile(
        {state.grid(), shifting(state.grid()), FactoredProbes({1}), state.precision()}, state);
  }
  const auto move_by = [&](double strides) {
    // So both halves of the kick are one pass, and no sums are taken.
    shifter->take_over_at({strides, 2, strides}, 0, Stagger::half_kick_ahead);
    shifter->advance(1, 2, Stagger::half_kick_ahead);
  };
  const double fewest_grids = std::max(3.0, 0.5 * std::pow(tolerance, -0.3));
  std::vector<double> negative{sums.negative};
  while (static_cast<double>(negative.size()) < fewest_grids ||
         (negative.size() < most_grids && error_of_mean(negative) > tolerance * sums.total)) {
    move_by(1);
    negative.push_back(state.project().negative);
  }
  move_by(1 - static_cast<double>(negative.size()));
  return tapered_mean(negative);
}

}  // namespace wigner
