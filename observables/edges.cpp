#include <fmt/format.h>

#include <algorithm>
#include <complex>
#include <map>
#include <numbers>
#include <numeric>

#include "core/parallel.hpp"
#include "observables/frames.hpp"
#include "support/wide_vectors.hpp"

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

/// Of the constant mode, and of the real and the imaginary part of the wave's.
using ModeSums = std::array<FourLanes, 3>;

/// The squares of the constant mode and of the wave's, summed over four lines side by side.
Pair squares_of_four_lines(const std::vector<double>& wave, const ProjectedLines& lines,
                           Index first) {
  ModeSums sums{};
  for (Index j = 0; j < lines.length; ++j) {
    const double* const row = &lines.at(first, j);
    const FourLanes w{row[0], row[1], row[2], row[3]};
    sums = {sums[0] + w, sums[1] + w * wave[j], sums[2] + w * wave[lines.length + j]};
  }
  return {sum_of_lanes(sums[0] * sums[0]), sum_of_lanes(sums[1] * sums[1] + sums[2] * sums[2])};
}

/// The same for one line.
Pair squares_of_line(const std::vector<double>& wave, const ProjectedLines& lines, Index line) {
  const double* const cosines = wave.data();
  const double* const sines = &wave[lines.length];
  ModeSums sums{};
  Index j = 0;
  for (; lines.stride == 1 && j + 4 <= lines.length; j += 4) {
    const double* const row = &lines.values[line * lines.length + j];
    const FourLanes w{row[0], row[1], row[2], row[3]};
    sums = {sums[0] + w,
            sums[1] + w * FourLanes{cosines[j], cosines[j + 1], cosines[j + 2], cosines[j + 3]},
            sums[2] + w * FourLanes{sines[j], sines[j + 1], sines[j + 2], sines[j + 3]}};
  }
  std::array total{sum_of_lanes(sums[0]), sum_of_lanes(sums[1]), sum_of_lanes(sums[2])};
  for (; j < lines.length; ++j) {
    const double w = lines.at(line, j);
    total = {total[0] + w, total[1] + w * cosines[j], total[2] + w * sines[j]};
  }
  return {total[0] * total[0], total[1] * total[1] + total[2] * total[2]};
}

constexpr Index lines_in_a_strip = 8;

WIGNER_WIDE_VECTORS Pair squares_of_strip(const std::vector<double>& wave,
                                          const ProjectedLines& lines, Index first) {
  const Index end = std::min(first + lines_in_a_strip, lines.count);
  Pair squares{};
  for (Index line = first; line < end;) {
    const bool takes_four = lines.stride != 1 && line + 4 <= end;
    const auto [constant, mode] =
        takes_four ? squares_of_four_lines(wave, lines, line) : squares_of_line(wave, lines, line);
    squares = {squares[0] + constant, squares[1] + mode};
    line += takes_four ? 4 : 1;
  }
  return squares;
}

double relative_size(const std::vector<double>& wave, const ProjectedLines& lines) {
  std::vector<Pair> squares(ceil_div(lines.count, lines_in_a_strip));
  parallel_for(
      std::ssize(squares),
      [&](Index strip) {
        squares[strip] = squares_of_strip(wave, lines, strip * lines_in_a_strip);
      },
      threads_for(std::ssize(lines.values)));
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
