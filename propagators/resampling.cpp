#include "propagators/resampling.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>

#include "core/parallel.hpp"
#include "propagators/cpu/multiplier.hpp"

namespace wigner {
namespace {

/// The last interpolation, along x, makes this many slabs at a time.
constexpr Index slabs_in_a_batch = 16;

bool have_same_points(const AxisGrid& a, const AxisGrid& b) {
  return a.points == b.points &&
         std::max(std::abs(a.min - b.min), std::abs(a.max - b.max)) <= same_points * a.spacing();
}

double mean_size(StateSource& reader) {
  const Grid& grid = reader.grid();
  std::vector<double> slab(grid.cells() / grid[Axis::x].points);
  double size = 0;
  for (Index x = 0; x < grid[Axis::x].points; ++x) {
    reader.read_slab(x, slab);
    for (const double w : slab) size += std::abs(w);
  }
  return size / static_cast<double>(grid.cells());
}

/// A kick acts at each position alone, so it can be undone slab by slab.
void apply_to_slab(const Multiply& kick, Grid grid, Index x, std::vector<double>& slab) {
  const double position = grid[Axis::x].coordinates()[x];
  grid[Axis::x] = {position, position + grid[Axis::x].spacing(), 1};
  cpu::Multiplier<double>::make(kick, grid)->apply(slab.data(), 0, {});
}

}  // namespace

std::vector<double> interpolation_matrix(const AxisGrid& source, std::span<const double> to,
                                         double spacing) {
  const double length = source.max - source.min;
  const auto points = static_cast<double>(source.points);
  const double modes_held = length / (2 * spacing) * (1 + same_points);
  const double modes = std::floor(std::min((points - 1) / 2, modes_held));
  const bool keeps_nyquist = source.points % 2 == 0 && points / 2 <= modes_held;

  const std::vector<double> from = source.coordinates();
  std::vector<double> matrix(std::ssize(to) * source.points);
  // Dirichlet's kernel, the sum of cos(k angle) over |k| <= modes, takes the angle times these.
  const auto turns_by = [&](double distance) {
    const double angle = 2 * std::numbers::pi * std::remainder(distance / length, 1);
    return std::array{std::polar(1.0, angle / 2), std::polar(1.0, (modes + 0.5) * angle),
                      std::polar(keeps_nyquist ? 1.0 : 0.0, points / 2 * angle)};
  };
  std::vector<std::array<std::complex<double>, 3>> of_columns(source.points);
  std::ranges::transform(from, of_columns.begin(),
                         [&](double x) { return turns_by(source.min - x); });
  const auto fill_row = [&](Index row) {
    const double inside = to[row] + same_points * source.spacing();
    if (inside < source.min || inside >= source.max) return;
    const auto of_row = turns_by(to[row] - source.min);
    for (Index column = 0; column < source.points; ++column) {
      auto turns = of_row;
      for (std::size_t i = 0; i < turns.size(); ++i) turns[i] *= of_columns[column][i];
      // Near its peak, a product of turns would lose digits.
      if (std::abs(turns[0].imag()) < 0.1) turns = turns_by(to[row] - from[column]);
      const double sum = turns[0].imag() == 0 ? 2 * modes + 1 : turns[1].imag() / turns[0].imag();
      matrix[row * source.points + column] = (sum + turns[2].real()) / points;
    }
  };
  parallel_for(std::ssize(to), fill_row, threads_for(std::ssize(matrix)));
  return matrix;
}

Integrals resample(StateSource& reader, const std::optional<Multiply>& kick, State& state) {
  if (state.precision() == Precision::float32) state.expect_size(mean_size(reader));
  const Grid& source = reader.grid();
  const Grid& target = state.grid();
  PerAxis<std::vector<double>> matrices;
  for (const Axis axis : target.axes()) {
    if (have_same_points(source[axis], target[axis])) continue;
    matrices[axis] =
        interpolation_matrix(source[axis], target[axis].coordinates(), target[axis].spacing());
  }

  const Index slab_size = target.cells() / target[Axis::x].points;
  const std::vector<double>& along_x = matrices[Axis::x];
  std::vector<double> slabs(along_x.empty() ? 0 : source[Axis::x].points * slab_size);
  Integrals content;
  for (Index x = 0; x < source[Axis::x].points; ++x) {
    GridIndex extents = source.extents();
    extents[Axis::x] = 1;
    std::vector<double> slab(volume(extents));
    reader.read_slab(x, slab);
    if (kick) apply_to_slab(*kick, source, x, slab);
    content.norm += std::accumulate(slab.begin(), slab.end(), 0.0) * source.cell_volume();
    content.square +=
        std::inner_product(slab.begin(), slab.end(), slab.begin(), 0.0) * source.cell_volume();

    for (const Axis axis : {Axis::p_y, Axis::p_x, Axis::y}) {
      if (matrices[axis].empty()) continue;
      std::vector<double> result(volume(extents) / extents[axis] * target[axis].points);
      cpu::multiply_lines(matrices[axis], axis, extents, slab.data(), result.data());
      extents[axis] = target[axis].points;
      slab = std::move(result);
    }
    if (along_x.empty()) {
      state.write(x * slab_size, slab);
    } else {
      std::ranges::copy(slab, slabs.begin() + x * slab_size);
    }
  }
  if (along_x.empty()) return content;

  GridIndex extents = target.extents();
  extents[Axis::x] = source[Axis::x].points;
  for (Index x = 0; x < target[Axis::x].points; x += slabs_in_a_batch) {
    const Index count = std::min(slabs_in_a_batch, target[Axis::x].points - x);
    std::vector<double> batch(count * slab_size);
    cpu::multiply_lines(std::span(along_x).subspan(x * extents[Axis::x], count * extents[Axis::x]),
                        Axis::x, extents, slabs.data(), batch.data());
    state.write(x * slab_size, batch);
  }
  return content;
}

double resampling_bytes(const Grid& source, const Grid& target) {
  double largest_slab = 1;
  double matrices = 0;
  for (const Axis axis : all_axes) {
    if (axis != Axis::x)
      largest_slab *= static_cast<double>(std::max(source[axis].points, target[axis].points));
    if (have_same_points(source[axis], target[axis])) continue;
    matrices += static_cast<double>(source[axis].points * target[axis].points);
  }
  const Index held_slabs = have_same_points(source[Axis::x], target[Axis::x])
                               ? 0
                               : source[Axis::x].points + slabs_in_a_batch;
  return (4 * largest_slab + matrices) * sizeof(double) +
         static_cast<double>(held_slabs) * target.bytes(sizeof(double)) /
             static_cast<double>(target[Axis::x].points);
}

}  // namespace wigner
