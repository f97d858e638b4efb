#include "propagators/gpu/gpu_rescaler.hpp"

#include <algorithm>

#include "propagators/gpu/arguments.hpp"
#include "propagators/gpu/source_builder.hpp"
#include "propagators/rescaling.hpp"
#include "propagators/sheets.hpp"

namespace wigner {
namespace {

constexpr Index tile_lines = kernels::lines_in_a_matrix_tile;
constexpr Index most_tile_points = 128;
constexpr Index tile_points_multiple = 16;
constexpr Index most_held_back_cells = Index{8} << 20;

Index parts_of(Index count, Index part) { return (count + part - 1) / part; }

}  // namespace

GpuRescaler::Tiling::Tiling(const Grid& grid, Axis along)
    : length(grid[along].points),
      lines(grid.cells() / length),
      stride(Sheets(grid, {along, along}).inner),
      tiles_along(parts_of(length, most_tile_points)),
      tile_points(parts_of(length, tiles_along * tile_points_multiple) * tile_points_multiple),
      lines_in_a_launch(lines) {
  if (tiles_along == 1) return;
  const Index cells_of_a_tile_row = tiles_along * tile_points * tile_lines;
  const Index tile_rows =
      std::min(parts_of(lines, tile_lines), most_held_back_cells / cells_of_a_tile_row);
  lines_in_a_launch = tile_rows * tile_lines;
  held_back_cells = tile_rows * cells_of_a_tile_row;
}

GpuRescaler::GpuRescaler(const Rescale& stage, const Grid& grid, gpu::Device& device)
    : tiling_(grid, stage.along),
      matrix_(device, rescaling_matrix(stage, grid[stage.along])),
      held_back_(device, tiling_.held_back_cells) {
  SourceBuilder source;
  source.integer("length", tiling_.length);
  source.integer("tile_points", tiling_.tile_points);
  source.boolean("contiguous", tiling_.stride == 1);
  module_ = device.load(source.build("propagators/gpu/matrix.cu"));
}

double GpuRescaler::bytes(const Rescale& stage, const Grid& grid) {
  return rescaling_matrix_bytes(stage, grid) +
         static_cast<double>(Tiling(grid, stage.along).held_back_cells) * sizeof(Real);
}

void GpuRescaler::apply(Real* cells) {
  for (Index first = 0; first < tiling_.lines; first += tiling_.lines_in_a_launch) {
    const Index end = std::min(tiling_.lines, first + tiling_.lines_in_a_launch);
    const gpu::Launch launch{.blocks = parts_of(end - first, tile_lines) * tiling_.tiles_along,
                             .threads = kernels::block_size};
    const kernels::MatrixArguments arguments{.state = cells,
                                             .matrix = matrix_.data(),
                                             .stride = tiling_.stride,
                                             .first_line = first,
                                             .end_line = end,
                                             .held_back = held_back_.data()};
    module_->launch("multiply_lines", launch, arguments);
    if (tiling_.tiles_along > 1) module_->launch("release_lines", launch, arguments);
  }
}

}  // namespace wigner
