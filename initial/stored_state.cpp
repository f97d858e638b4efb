// The type "file". Onto another grid, each axis in turn is interpolated by its Fourier series.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/parallel.hpp"
#include "initial/fit.hpp"
#include "initial/kinds.hpp"
#include "outputs/snapshot_reader.hpp"
#include "propagators/cpu/matrix.hpp"
#include "propagators/cpu/multiplier.hpp"

namespace wigner::initial {
namespace {

/// The last interpolation, along x, makes this many slabs at a time.
constexpr Index slabs_in_a_batch = 16;

/// What two grids may differ by, as a fraction of the spacing, and count as the same.
constexpr double rounding = 1e-9;

bool have_same_points(const AxisGrid& a, const AxisGrid& b) {
  return a.points == b.points &&
         std::max(std::abs(a.min - b.min), std::abs(a.max - b.max)) <= rounding * a.spacing();
}

/// As (point of the target, point of the source). It leaves out the modes that the target would
/// alias, and is 0 outside the source's box, where the series would repeat the state.
std::vector<double> interpolation_matrix(const AxisGrid& source, const AxisGrid& target) {
  const double length = source.max - source.min;
  const auto points = static_cast<double>(source.points);
  const double modes_held = length / (2 * target.spacing()) * (1 + rounding);
  const double modes = std::floor(std::min((points - 1) / 2, modes_held));
  const bool keeps_nyquist = source.points % 2 == 0 && points / 2 <= modes_held;

  const std::vector<double> from = source.coordinates();
  const std::vector<double> to = target.coordinates();
  std::vector<double> matrix(target.points * source.points);
  const auto fill_row = [&](Index row) {
    const double inside = to[row] + rounding * source.spacing();
    if (inside < source.min || inside >= source.max) return;
    for (Index column = 0; column < source.points; ++column) {
      // Dirichlet's kernel: the sum of cos(k angle) over |k| <= modes.
      const double angle =
          2 * std::numbers::pi * std::remainder((to[row] - from[column]) / length, 1);
      const double sum =
          angle == 0 ? 2 * modes + 1 : std::sin((modes + 0.5) * angle) / std::sin(angle / 2);
      matrix[row * source.points + column] =
          (sum + (keeps_nyquist ? std::cos(points / 2 * angle) : 0)) / points;
    }
  };
  parallel_for(target.points, fill_row, threads_for(std::ssize(matrix)));
  return matrix;
}

/// Integrals over the stored grid.
struct Content {
  double norm = 0;
  double square = 0;
};

double mean_size(SnapshotReader& reader) {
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

Content transfer(const StoredState& stored, SnapshotReader& reader, State& state) {
  const Grid& source = reader.grid();
  const Grid& target = state.grid();
  PerAxis<std::vector<double>> matrices;
  for (const Axis axis : target.axes()) {
    if (have_same_points(source[axis], target[axis])) continue;
    matrices[axis] = interpolation_matrix(source[axis], target[axis]);
  }

  const Index slab_size = target.cells() / target[Axis::x].points;
  const std::vector<double>& along_x = matrices[Axis::x];
  std::vector<double> slabs(along_x.empty() ? 0 : source[Axis::x].points * slab_size);
  Content content;
  for (Index x = 0; x < source[Axis::x].points; ++x) {
    GridIndex extents = source.extents();
    extents[Axis::x] = 1;
    std::vector<double> slab(volume(extents));
    reader.read_slab(x, slab);
    if (stored.inverse_kick) apply_to_slab(*stored.inverse_kick, source, x, slab);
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

/// What interpolation has lost, which may have lain anywhere outside the box or its spectrum.
void check_losses(const Content& stored, const CellSums& sums, const Grid& source,
                  const Grid& target, Misfit& misfit) {
  // About what lies beyond the noticeable height of a Gaussian.
  constexpr double noticeable_share = 1e-5;
  const auto is_lost = [&](double kept, double whole) {
    return std::abs(kept * target.cell_volume() / whole - 1) > noticeable_share;
  };
  const bool lost_norm = is_lost(sums.total, stored.norm);
  for (const Axis axis : target.axes()) {
    const AxisGrid& from = source[axis];
    const AxisGrid& to = target[axis];
    const double margin = rounding * from.spacing();
    if (lost_norm && (to.min > from.min + margin || to.max < from.max - margin)) {
      misfit.needs_box(axis, from.min, from.max);
    } else if (!lost_norm && is_lost(sums.square, stored.square) &&
               to.spacing() > from.spacing() + margin) {
      misfit.needs_wave(axis, from.highest_wave());
    }
  }
}

}  // namespace

double host_bytes(const StoredState& stored, const Context& context) {
  const Grid source = SnapshotReader(stored.path, context.key("path")).grid();
  const Grid& target = context.grid;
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

void check(const StoredState& stored, const Context& context) {
  const SnapshotReader reader(stored.path, context.key("path"));
  if (reader.grid().has(Axis::y) != context.grid.has(Axis::y)) {
    throw KeyError(
        context.key("path"),
        fmt::format(
            "the stored state has {} of freedom and [grid] has {}; give [grid] the same axes",
            reader.grid().has(Axis::y) ? "two degrees" : "one degree",
            context.grid.has(Axis::y) ? "two" : "one"));
  }
  const double hbar = context.hamiltonian.hbar;
  if (const double theirs = reader.hbar().value_or(hbar);
      std::abs(theirs - hbar) > rounding * hbar) {
    context.warn(
        fmt::format("the stored state is of hbar = {}, and this run has {}, so W stands "
                    "for another state here; check hamiltonian.hbar",
                    theirs, hbar));
  }
}

void build(const StoredState& stored, const Context& context, State& state) {
  SnapshotReader reader(stored.path, context.key("path"));
  if (state.precision() == Precision::float32) state.expect_size(mean_size(reader));
  const Content content = transfer(stored, reader, state);
  if (!std::isnormal(content.square) || content.norm <= 0) {
    throw KeyError(context.key("path"), fmt::format("the stored W has the integral {:.3g}, so it "
                                                    "cannot be normalised; name another snapshot",
                                                    content.norm));
  }
  const CellSums sums = state.project();
  constexpr double least_share = 0.1;
  const bool is_missed = sums.total * context.grid.cell_volume() < least_share * content.norm;
  Misfit misfit = is_missed ? Misfit(context.grid) : find_misfit(sums, context.grid);
  if (misfit.warnings().empty()) check_losses(content, sums, reader.grid(), context.grid, misfit);
  if (is_missed) context.refuse("the grid misses the stored state", misfit.warnings());
  context.warn(misfit.warnings());
  normalise(state, sums.total);
}

}  // namespace wigner::initial
