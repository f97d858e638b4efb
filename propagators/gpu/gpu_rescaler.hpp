#pragma once

#include <memory>

#include "core/gpu/device.hpp"
#include "core/grid.hpp"
#include "core/scheme.hpp"
#include "propagators/real.hpp"

namespace wigner {

/// Carries out a Rescale on the device, for `cufft` and `fused` alike.
class GpuRescaler {
 public:
  GpuRescaler(const Rescale& stage, const Grid& grid, gpu::Device& device);

  /// The device memory for its matrix and its scratch.
  static double bytes(const Rescale& stage, const Grid& grid);

  void apply(Real* cells);

 private:
  /// How the lines are cut into tiles, and the tiles into launches (see matrix.cu).
  struct Tiling {
    Tiling(const Grid& grid, Axis along);

    Index length;
    Index lines;
    Index stride;
    Index tiles_along;
    Index tile_points;
    Index lines_in_a_launch;
    Index held_back_cells = 0;
  };

  Tiling tiling_;
  std::unique_ptr<gpu::Module> module_;
  gpu::Buffer<double> matrix_;
  gpu::Buffer<Real> held_back_;
};

}  // namespace wigner
