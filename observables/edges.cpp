#include "observables/edges.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/parallel.hpp"

namespace wigner {
namespace {

/// A projection as lines along one of its two axes.
struct Lines {
  Lines(const CellSums& sums, const std::array<Axis, 2>& axes, Axis along, const Grid& grid)
      : values(sums.planes[projection_of(axes[0], axes[1])]),
        length(grid[along].points),
        count(std::ssize(values) / length),
        are_contiguous(along == axes[1]) {}

  [[nodiscard]] double at(Index line, Index point) const {
    return values[are_contiguous ? line * length + point : point * count + line];
  }

  const std::vector<double>& values;
  Index length;
  Index count;
  bool are_contiguous;
};

/// One mode of an axis. Summing it directly is several times quicker than a whole transform.
struct Wave {
  Wave(Index mode, Index points) : cosines(points), sines(points) {
    for (Index j = 0; j < points; ++j) {
      const double turns = static_cast<double>(mode * j % points) / static_cast<double>(points);
      cosines[j] = std::cos(2 * std::numbers::pi * turns);
      sines[j] = std::sin(2 * std::numbers::pi * turns);
    }
  }

  std::vector<double> cosines;
  std::vector<double> sines;
};

/// Sums over some lines, of the squared size of a wave's mode and of the constant one.
struct Power {
  double of_wave = 0;
  double of_constant = 0;
};

/// Lines are summed side by side, so that no sum waits for its own last addition.
constexpr Index lines_in_a_strip = 16;

Power power_in_strip(Index strip, const Wave& wave, const Lines& lines) {
  const Index first = strip * lines_in_a_strip;
  const Index count = std::min(lines_in_a_strip, lines.count - first);
  std::array<double, lines_in_a_strip> constant{};
  std::array<double, lines_in_a_strip> re{};
  std::array<double, lines_in_a_strip> im{};
  for (Index point = 0; point < lines.length; ++point) {
    for (Index line = 0; line < count; ++line) {
      const double w = lines.at(first + line, point);
      constant[line] += w;
      re[line] += w * wave.cosines[point];
      im[line] += w * wave.sines[point];
    }
  }
  Power power;
  for (Index line = 0; line < count; ++line) {
    power.of_wave += re[line] * re[line] + im[line] * im[line];
    power.of_constant += constant[line] * constant[line];
  }
  return power;
}

double relative_size(const Wave& wave, const Lines& lines) {
  std::vector<Power> strips(parts_of(lines.count, lines_in_a_strip));
  const auto sum_strip = [&](Index strip) { strips[strip] = power_in_strip(strip, wave, lines); };
  parallel_for(std::ssize(strips), sum_strip, threads_for(std::ssize(lines.values)));
  Power total;
  for (const auto [of_wave, of_constant] : strips) {
    total.of_wave += of_wave;
    total.of_constant += of_constant;
  }
  return std::sqrt(total.of_wave / total.of_constant);
}

}  // namespace

std::string edge_weight_name(Axis axis) { return fmt::format("edge_weight_{}", name_of(axis)); }
std::string spectral_tail_name(Axis axis) { return fmt::format("spectral_tail_{}", name_of(axis)); }

Index edge_points(const AxisGrid& axis) { return parts_of(axis.points, 32); }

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
    const Lines lines(sums, projections_with(axis, grid).front(), axis, grid);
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
    const Wave wave(grid[axis].last_mode(), grid[axis].points);
    for (const auto& axes : projections_with(axis, grid)) {
      tails[axis] = std::max(tails[axis], relative_size(wave, Lines(sums, axes, axis, grid)));
    }
  }
  return tails;
}

}  // namespace wigner
