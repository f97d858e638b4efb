// The mean field of a state, but for its two transforms (see field_solver.hpp).

#include "propagators/gpu/common.cuh"

namespace wigner::kernels {

/// One block for each momentum plane, from the last, so that the kick finds the first in the cache.
/// The padding stays 0.
extern "C" __global__ void __launch_bounds__(block_size)
    sum_density(Given<DensityArguments> given) {
  const GridView& grid = given.state.grid;
  const int number = plane_count(grid) - 1 - block_index();
  const int size = plane_size(grid);
  const Real* const plane = given.state.cells + Offset{number} * size;
  double sum = 0;
  if (size % 2 == 0) {
#pragma unroll 8
    for (int pair = thread_index(); pair < size / 2; pair += block_size) {
      const Complex values = reinterpret_cast<const Complex*>(plane)[pair];
      sum += static_cast<double>(values.re) + values.im;
    }
  } else {
    for (int cell = thread_index(); cell < size; cell += block_size) sum += plane[cell];
  }
  sum = block_sum<block_size>(sum);
  if (thread_index() != 0) return;
  const int width = grid.points[axis_y];
  given.padded[number / width * given.padded_columns + number % width] = sum;
}

/// The same from sums that a pass has left. A block takes `warp_size` planes.
extern "C" __global__ void __launch_bounds__(block_size)
    add_density_parts(Given<DensityArguments> given) {
  constexpr int warps = block_size / warp_size;
  __shared__ double of_warp[warps][warp_size];
  const GridView& grid = given.state.grid;
  const int lane = thread_index() % warp_size;
  const int number = block_index() * warp_size + lane;
  const bool exists = number < plane_count(grid);
  double sum = 0;
  wait_for_earlier_kernels();
#pragma unroll 8
  for (Offset part = thread_index() / warp_size; exists && part < given.part_count; part += warps)
    sum += given.parts[part * plane_count(grid) + number];
  of_warp[thread_index() / warp_size][lane] = sum;
  __syncthreads();
  if (thread_index() >= warp_size || !exists) return;
  for (int warp = 1; warp < warps; ++warp) sum += of_warp[warp][lane];
  const int width = grid.points[axis_y];
  given.padded[number / width * given.padded_columns + number % width] = sum;
}

/// One thread for each fine mode. It also clears the padded density, which a transform may have
/// overwritten.
extern "C" __global__ void __launch_bounds__(block_size) spread_modes(Given<FieldArguments> given) {
  const Offset index = global_index();
  wait_for_earlier_kernels();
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
