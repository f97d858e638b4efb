#include <fmt/format.h>

#include <algorithm>
#include <complex>
#include <map>
#include <numbers>
#include <numeric>

#include "core/parallel.hpp"
#include "observables/frames.hpp"

namespace wigner {
namespace {

/// exp(2 pi i mode j/points), as its real parts and then its imaginary ones. Summing one mode
/// directly is several times quicker than a whole transform.
const std::vector<double>& wave_of(Index mode, Index points) {
  thread_local std::map<std::pair<Index, Index>, std::vector<double>> known;
  if (known.size() > all_axes.size()) known.clear();
  std::vector<double>& wave = known[{mode, points}];
  if (!wave.empty()) return wave;
  wave.resize(2 * points);
  const std::complex<long double> turn =
      std::polar(1.0L, 2 * std::numbers::pi_v<long double> * mode / points);
  std::complex<long double> value = 1;
  for (Index j = 0; j < points; ++j, value *= turn) {
    wave[j] = static_cast<double>(value.real());
    wave[points + j] = static_cast<double>(value.imag());
  }
  return wave;
}

/// The squares of the constant mode and of the wave's, summed over `count` lines side by side.
template <Index count>
Pair squares_of_lines(const std::vector<double>& wave, const ProjectedLines& lines, Index first) {
  std::array<std::array<double, count>, 3> sums{};
  for (Index j = 0; j < lines.length; ++j) {
    const double* const w = &lines.at(first, j);
#pragma omp simd
    for (Index i = 0; i < count; ++i) {
      sums[0][i] += w[i];
      sums[1][i] += w[i] * wave[j];
      sums[2][i] += w[i] * wave[lines.length + j];
    }
  }
  Pair squares{};
  for (Index i = 0; i < count; ++i) {
    squares[0] += sums[0][i] * sums[0][i];
    squares[1] += sums[1][i] * sums[1][i] + sums[2][i] * sums[2][i];
  }
  return squares;
}

/// The same for one line, whose points may lie side by side.
Pair squares_of_line(const std::vector<double>& wave, const ProjectedLines& lines, Index line) {
  if (lines.stride != 1) return squares_of_lines<1>(wave, lines, line);
  const double* const w = &lines.at(line, 0);
  constexpr Index lanes = 4;
  std::array<std::array<double, lanes>, 3> sums{};
  const auto add = [&](Index lane, Index j) {
    sums[0][lane] += w[j];
    sums[1][lane] += w[j] * wave[j];
    sums[2][lane] += w[j] * wave[lines.length + j];
  };
  Index j = 0;
  for (; j + lanes <= lines.length; j += lanes) {
#pragma omp simd
    for (Index lane = 0; lane < lanes; ++lane) add(lane, j + lane);
  }
  for (; j < lines.length; ++j) add(0, j);
  const auto square = [](const auto& sum) {
    return std::pow(std::reduce(sum.begin(), sum.end()), 2);
  };
  return {square(sums[0]), square(sums[1]) + square(sums[2])};
}

double relative_size(const std::vector<double>& wave, const ProjectedLines& lines) {
  constexpr Index strip = 8;
  std::vector<Pair> squares(ceil_div(lines.count, strip));
  const auto sum_strip = [&](Index number) {
    const Index first = number * strip;
    if (lines.stride != 1 && first + strip <= lines.count) {
      squares[number] = squares_of_lines<strip>(wave, lines, first);
      return;
    }
    for (Index line = first; line < std::min(first + strip, lines.count); ++line) {
      const auto [constant, mode] = squares_of_line(wave, lines, line);
      squares[number] = {squares[number][0] + constant, squares[number][1] + mode};
    }
  };
  parallel_for(std::ssize(squares), sum_strip, threads_for(std::ssize(lines.values)));
  Pair total{};
  for (const auto& [constant, mode] : squares) total = {total[0] + constant, total[1] + mode};
  return std::sqrt(total[1] / total[0]);
}

}  // namespace

double sum_of_squares(const std::vector<double>& values) {
  return std::transform_reduce(values.begin(), values.end(), values.begin(), 0.0);
}

std::string edge_weight_name(Axis axis) { return fmt::format("edge_weight_{}", name_of(axis)); }
std::string spectral_tail_name(Axis axis) { return fmt::format("spectral_tail_{}", name_of(axis)); }

Index edge_points(const AxisGrid& axis) { return ceil_div(axis.points, 32); }

Expression edge_indicator(const Grid& grid, Axis axis, double least_depth) {
  const AxisGrid& box = grid[axis];
  const double depth = std::max(static_cast<double>(edge_points(box)) * box.spacing(), least_depth);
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
    const std::vector<double>& wave = wave_of(grid[axis].last_mode(), grid[axis].points);
    for (const auto& axes : projections_with(axis, grid)) {
      tails[axis] =
          std::max(tails[axis], relative_size(wave, ProjectedLines(sums, axes, axis, grid)));
    }
  }
  return tails;
}

}  // namespace wigner
