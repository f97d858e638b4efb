// The mean field of a state, but for its two transforms (see field_solver.hpp).

#include "propagators/gpu/common.cuh"

namespace wigner::kernels {

/// One block for each momentum plane. The padding stays 0.
extern "C" __global__ void __launch_bounds__(block_size)
    sum_density(Given<DensityArguments> given) {
  const GridView& grid = given.state.grid;
  const Real* const plane = plane_of_block(given.state);
  double sum = 0;
#pragma unroll 8
  for (int cell = thread_index(); cell < plane_size(grid); cell += block_size) sum += plane[cell];
  sum = block_sum<block_size>(sum);
  if (thread_index() != 0) return;
  const int width = grid.points[axis_y];
  given.padded[block_index() / width * given.padded_columns + block_index() % width] = sum;
}

/// One thread for each fine mode. It also clears the padded density, which a transform may have
/// overwritten.
extern "C" __global__ void __launch_bounds__(block_size) spread_modes(Given<FieldArguments> given) {
  const Offset index = global_index();
  if (index < given.padded_cells) given.padded[index] = 0;
  if (index >= given.fine_count) return;
  PreciseComplex value{};
  if (const int mode = given.mode_of_fine[index]; mode >= 0) {
    const double factor = given.contact * given.table[mode] +
                          given.pair * given.table[given.count + mode] +
                          given.poisson * given.table[2 * given.count + mode];
    value = {factor * given.modes[mode].re, factor * given.modes[mode].im};
  }
  given.fine_modes[index] = value;
}

}  // namespace wigner::kernels
