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

/// The last interpolation, along x, takes so many cells at a time, or as many as a slab has.
constexpr Index cells_in_a_batch = Index{1} << 21;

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

void interpolate_along_x(const std::vector<double>& matrix, State& source, State& target) {
  const Index from = source.grid()[Axis::x].points;
  const Index to = target.grid()[Axis::x].points;
  const Index slab_size = target.grid().cells() / to;
  const Index most = std::max(cells_in_a_batch, slab_size) / std::max(from, to);
  for (Index first = 0; first < slab_size; first += most) {
    const Index width = std::min(most, slab_size - first);
    std::vector<double> lines(from * width);
    std::vector<double> results(to * width);
    for (Index x = 0; x < from; ++x)
      source.read(x * slab_size + first, std::span(lines).subspan(x * width, width));
    cpu::multiply_lines(matrix, Axis::x, {{from, 1, 1, width}}, lines.data(), results.data());
    if (width == slab_size) target.write(0, results);
    for (Index x = 0; width < slab_size && x < to; ++x)
      target.write(x * slab_size + first, std::span(results).subspan(x * width, width));
  }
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
  Grid halfway = target;
  halfway[Axis::x] = source[Axis::x];
  const std::unique_ptr<State> slabs =
      along_x.empty() ? nullptr : state.make_in_main_memory(halfway);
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
    (slabs ? *slabs : state).write(x * slab_size, slab);
  }
  if (slabs) interpolate_along_x(along_x, *slabs, state);
  return content;
}

ResamplingBytes resampling_bytes(const Grid& source, const Grid& target) {
  double largest_slab = 1;
  double matrices = 0;
  for (const Axis axis : all_axes) {
    if (axis != Axis::x)
      largest_slab *= static_cast<double>(std::max(source[axis].points, target[axis].points));
    if (have_same_points(source[axis], target[axis])) continue;
    matrices += static_cast<double>(source[axis].points * target[axis].points);
  }
  const double buffers = (4 * largest_slab + matrices) * sizeof(double);
  if (have_same_points(source[Axis::x], target[Axis::x])) return {0, buffers};
  Grid halfway = target;
  halfway[Axis::x] = source[Axis::x];
  return {halfway.bytes(sizeof(double)), buffers + 2 * cells_in_a_batch * sizeof(double)};
}

}  // namespace wigner
