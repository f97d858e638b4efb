#include "propagators/gpu/gpu_rescaler.hpp"

#include <algorithm>

#include "propagators/fft_layout.hpp"
#include "propagators/gpu/source_builder.hpp"
#include "propagators/resampling.hpp"

namespace wigner {
namespace {

constexpr Index tile_lines = kernels::lines_in_a_matrix_tile;
constexpr Index most_tile_points = 128;
constexpr Index most_slice_points = 64;
constexpr Index points_multiple = 16;
constexpr Index most_held_back_cells = Index{8} << 20;

}  // namespace

GpuRescaler::Tiling::Tiling(const Grid& grid, Axis along)
    : length(grid[along].points),
      lines(grid.cells() / length),
      stride(FftLayout(grid, {along, along}).inner),
      tiles_along(ceil_div(length, most_tile_points)),
      tile_points(ceil_div(length, tiles_along * points_multiple) * points_multiple),
      slices(ceil_div(length, most_slice_points)),
      slice_points(ceil_div(length, slices * points_multiple) * points_multiple),
      lines_in_a_launch(lines) {
  if (tiles_along == 1) return;
  const Index cells_of_a_tile_row = tiles_along * tile_points * tile_lines;
  const Index tile_rows =
      std::min(ceil_div(lines, tile_lines), most_held_back_cells / cells_of_a_tile_row);
  lines_in_a_launch = tile_rows * tile_lines;
  held_back_cells = tile_rows * cells_of_a_tile_row;
}

std::vector<double> matrix_in_strips(const Rescale& stage, const Grid& grid, Index padded_rows,
                                     Index padded_columns, double time) {
  constexpr Index strip = kernels::columns_in_a_matrix_strip;
  const Index length = grid[stage.along].points;
  const std::vector<double> matrix = rescaling_matrix(stage, grid[stage.along], time);
  std::vector<double> strips(padded_rows * padded_columns);
  for (Index row = 0; row < length; ++row) {
    for (Index column = 0; column < length; ++column) {
      strips[(column / strip * padded_rows + row) * strip + column % strip] =
          matrix[row * length + column];
    }
  }
  return strips;
}

GpuRescaler::GpuRescaler(const Rescale& stage, const Grid& grid, Precision precision,
                         gpu::Device& device)
    : stage_(stage),
      grid_(grid),
      device_(device),
      tiling_(grid, stage.along),
      matrix_(device, tiling_.padded_entries()),
      held_back_(device.allocate(tiling_.held_back_cells * real_bytes(precision))) {
  SourceBuilder source(precision);
  source.integer("line_count", tiling_.lines);
  source.integer("length", tiling_.length);
  source.integer("stride", tiling_.stride);
  source.integer("tile_points", tiling_.tile_points);
  source.integer("tiles_along", tiling_.tiles_along);
  source.integer("slice_points", tiling_.slice_points);
  source.integer("slices", tiling_.slices);
  module_ = device.load(source.build("propagators/gpu/matrix.cu"));
}

double GpuRescaler::bytes(const Rescale& stage, const Grid& grid, Precision precision) {
  const Tiling tiling(grid, stage.along);
  return static_cast<double>(tiling.padded_entries() * sizeof(double) +
                             tiling.held_back_cells * real_bytes(precision));
}

void GpuRescaler::apply(void* cells, double time) {
  const double factor = stage_.factor_at(time);
  if (factor == 1 && stage_.variance == 0) return;
  if (std::exchange(factor_, factor) != factor) {
    const std::vector<double> strips =
        matrix_in_strips(stage_, grid_, tiling_.tiles_along * tiling_.tile_points,
                         tiling_.slices * tiling_.slice_points, time);
    device_.upload(matrix_.data(), strips.data(), strips.size() * sizeof(double));
  }
  for (Index first = 0; first < tiling_.lines; first += tiling_.lines_in_a_launch) {
    const Index end = std::min(tiling_.lines, first + tiling_.lines_in_a_launch);
    const gpu::Launch launch{.blocks = ceil_div(end - first, tile_lines) * tiling_.tiles_along,
                             .threads = kernels::block_size};
    const kernels::MatrixArguments arguments{.state = cells,
                                             .matrix = matrix_.data(),
                                             .first_tile_row = first / tile_lines,
                                             .held_back = held_back_.get()};
    module_->launch("multiply_lines", launch, arguments);
    if (tiling_.tiles_along > 1) module_->launch("release_lines", launch, arguments);
  }
}

}  // namespace wigner
