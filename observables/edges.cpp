#include <fmt/format.h>

#include <algorithm>
#include <complex>
#include <numbers>
#include <numeric>

#include "core/parallel.hpp"
#include "observables/frames.hpp"

namespace wigner {
namespace {

/// exp(2 pi i mode j/points), as its real parts and then its imaginary ones. Summing one mode
/// directly is several times quicker than a whole transform.
std::vector<double> wave_of(Index mode, Index points) {
  std::vector<double> wave(2 * points);
  const std::complex<long double> turn =
      std::polar(1.0L, 2 * std::numbers::pi_v<long double> * mode / points);
  std::complex<long double> value = 1;
  for (Index j = 0; j < points; ++j, value *= turn) {
    wave[j] = static_cast<double>(value.real());
    wave[points + j] = static_cast<double>(value.imag());
  }
  return wave;
}

double relative_size(const std::vector<double>& wave, const ProjectedLines& lines) {
  constexpr Index strip = 4;  // Lines go side by side, so that no sum waits for its last addition.
  const Index strips = ceil_div(lines.count, strip);
  std::vector<double> constants(strips * strip);
  std::vector<double> modes(2 * strips * strip);
  const auto sum_strip = [&](Index number) {
    std::array<const double*, strip> starts{};
    for (Index i = 0; i < strip; ++i)
      starts[i] = &lines.at(std::min(number * strip + i, lines.count - 1), 0);
    std::array<std::array<double, strip>, 3> sums{};
    for (Index j = 0; j < lines.length; ++j) {
      for (Index i = 0; i < strip; ++i) {
        const double w = starts[i][j * lines.stride];
        sums[0][i] += w;
        sums[1][i] += w * wave[j];
        sums[2][i] += w * wave[lines.length + j];
      }
    }
    const Index count = std::min(strip, lines.count - number * strip);
    std::copy_n(sums[0].begin(), count, &constants[number * strip]);
    std::copy_n(sums[1].begin(), count, &modes[number * strip]);
    std::copy_n(sums[2].begin(), count, &modes[(strips + number) * strip]);
  };
  parallel_for(strips, sum_strip, threads_for(std::ssize(lines.values)));
  return std::sqrt(sum_of_squares(modes) / sum_of_squares(constants));
}

}  // namespace

double sum_of_squares(const std::vector<double>& values) {
  return std::transform_reduce(values.begin(), values.end(), values.begin(), 0.0);
}

std::string edge_weight_name(Axis axis) { return fmt::format("edge_weight_{}", name_of(axis)); }
std::string spectral_tail_name(Axis axis) { return fmt::format("spectral_tail_{}", name_of(axis)); }

Index edge_points(const AxisGrid& axis) { return ceil_div(axis.points, 32); }

Expression edge_indicator(const Grid& grid, Axis axis) {
  const AxisGrid& box = grid[axis];
  const double depth = static_cast<double>(edge_points(box)) * box.spacing();
  const auto border = [&](std::string_view side, double next_point) {
    return Expression::parameter(fmt::format("{} edge {}", side, name_of(axis)),
                                 next_point - box.spacing() / 2);
  };
  return compose(Operation::logical_or,
                 {compose(Operation::less, {coordinate(axis), border("lower", box.min + depth)}),
                  compose(Operation::less, {border("upper", box.max - depth), coordinate(axis)})});
}

PerAxis<double> edge_weights(const CellSums& sums, const Grid& grid) {
  PerAxis<double> weights;
  for (const Axis axis : grid.axes()) {
    if (grid[axis].is_periodic()) continue;
    const ProjectedLines lines(sums, projections_with(axis, grid).front(), axis, grid);
    double sum = 0;
    for (Index line = 0; line < lines.count; ++line) {
      for (Index j = 0; j < edge_points(grid[axis]); ++j) {
        sum += lines.at(line, j) + lines.at(line, lines.length - 1 - j);
      }
    }
    weights[axis] = std::abs(sum / sums.total);
  }
  return weights;
}

PerAxis<double> spectral_tails(const CellSums& sums, const Grid& grid) {
  PerAxis<double> tails;
  for (const Axis axis : grid.axes()) {
    if (grid[axis].is_discrete()) continue;
    const std::vector<double> wave = wave_of(grid[axis].last_mode(), grid[axis].points);
    for (const auto& axes : projections_with(axis, grid)) {
      tails[axis] =
          std::max(tails[axis], relative_size(wave, ProjectedLines(sums, axes, axis, grid)));
    }
  }
  return tails;
}

}  // namespace wigner
