#pragma once

#include "core/grid.hpp"
#include "core/scheme.hpp"
#include "propagators/device/device.hpp"

namespace wigner {

/// Its matrix as (strip, row, column of the strip), padded with zeros.
std::vector<double> matrix_in_strips(const Rescale& stage, const Grid& grid, Index padded_rows,
                                     Index padded_columns, double time = 0);

/// Carries out a Rescale on the device, for `cufft` and `fused` alike.
class GpuRescaler {
 public:
  GpuRescaler(const Rescale& stage, const Grid& grid, Precision precision, gpu::Device& device);

  /// The device memory for its matrix and its scratch.
  static double bytes(const Rescale& stage, const Grid& grid, Precision precision);

  /// A factor that has changed takes a new matrix from the host.
  void apply(void* cells, double time);

 private:
  /// How the lines are cut into tiles, and the tiles into launches (see matrix.cu).
  struct Tiling {
    Tiling(const Grid& grid, Axis along);

    [[nodiscard]] Index padded_entries() const {
      return tiles_along * tile_points * slices * slice_points;
    }

    Index length;
    Index lines;
    Index stride;
    Index tiles_along;
    Index tile_points;
    Index slices;
    Index slice_points;
    Index lines_in_a_launch;
    Index held_back_cells = 0;
  };

  Rescale stage_;
  Grid grid_;
  gpu::Device& device_;
  std::optional<double> factor_;  ///< That of the matrix.
  Tiling tiling_;
  std::shared_ptr<gpu::Module> module_;
  gpu::Buffer<double> matrix_;
  gpu::Memory held_back_;
};

}  // namespace wigner
