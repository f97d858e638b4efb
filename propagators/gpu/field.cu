// The mean field of a state (see field_solver.hpp). cuFFT takes its two transforms, around
// `spread_modes`. On a small plane those five launches would be a tenth of a step, so there two
// kernels sum the series from their definition.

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

__forceinline__ double factor_of(const FieldArguments& given, Offset mode) {
  return given.contact * given.table[mode] + given.pair * given.table[given.count + mode] +
         given.poisson * given.table[2 * given.count + mode];
}

/// One thread for each fine mode. It also clears the padded density, which a transform may have
/// overwritten.
extern "C" __global__ void __launch_bounds__(block_size) spread_modes(Given<FieldArguments> given) {
  const Offset index = global_index();
  wait_for_earlier_kernels();
  if (index < Offset{given.rows} * given.columns) given.padded[index] = 0;
  if (index >= given.fine_count) return;
  PreciseComplex value{};
  if (const int mode = given.mode_of_fine[index]; mode >= 0) {
    const double factor = factor_of(given, mode);
    value = {factor * given.modes[mode].re, factor * given.modes[mode].im};
  }
  given.fine_modes[index] = value;
}

/// exp(2 pi i k/order)
__forceinline__ PreciseComplex turn_by(int k, int order) {
  PreciseComplex root{};
  sincospi(2.0 * (k % order) / order, &root.im, &root.re);
  return root;
}

/// The sum of terms[j] z^j, by Horner's rule.
__forceinline__ PreciseComplex series_at(PreciseComplex z, const PreciseComplex* terms, int count) {
  PreciseComplex sum{};
#pragma unroll 8
  for (int j = count - 1; j >= 0; --j) {
    sum = {fma(sum.re, z.re, fma(-sum.im, z.im, terms[j].re)),
           fma(sum.re, z.im, fma(sum.im, z.re, terms[j].im))};
  }
  return sum;
}

/// One block for each mode along y. Leaves the field as (fine x, mode along y).
extern "C" __global__ void __launch_bounds__(block_size)
    solve_along_x(Given<FieldArguments> given) {
  constexpr int sharing = block_size / most_points_of_a_small_field;
  __shared__ PreciseComplex roots[most_points_of_a_small_field];
  __shared__ PreciseComplex parts[sharing][most_points_of_a_small_field];
  __shared__ PreciseComplex modes[most_points_of_a_small_field];
  const int own = thread_index() % most_points_of_a_small_field;
  const int part = thread_index() / most_points_of_a_small_field;
  const int row_modes = given.columns / 2 + 1;
  if (part == 0) roots[own] = turn_by(-own * block_index(), given.columns);
  wait_for_earlier_kernels();
  __syncthreads();

  PreciseComplex sum{};
#pragma unroll 16
  for (int y = part; own < given.rows && y < given.columns; y += sharing) {
    const double density = given.padded[own * given.columns + y];
    sum = {sum.re + density * roots[y].re, sum.im + density * roots[y].im};
  }
  parts[part][own] = sum;
  __syncthreads();
  for (int other = 1; part == 0 && other < sharing; ++other)
    parts[0][own] = {parts[0][own].re + parts[other][own].re,
                     parts[0][own].im + parts[other][own].im};
  __syncthreads();

  const int lowest = -(given.rows / 2);
  if (part == 0 && own < given.rows) {
    const int k = lowest + own;
    const double factor =
        factor_of(given, (k + given.rows) % given.rows * row_modes + block_index());
    const PreciseComplex mode = series_at(turn_by(-k, given.rows), parts[0], given.rows);
    modes[own] = {factor * mode.re, factor * mode.im};
  }
  __syncthreads();
  for (int x = thread_index(); x < given.fine_rows; x += block_size) {
    given.fine_modes[x * row_modes + block_index()] =
        times(turn_by(lowest * x, given.fine_rows),
              series_at(turn_by(x, given.fine_rows), modes, given.rows));
  }
}

/// One block for each fine x. It also clears the padded density, for a sum over processes.
extern "C" __global__ void __launch_bounds__(block_size) sum_along_y(Given<FieldArguments> given) {
  __shared__ PreciseComplex modes[most_points_of_a_small_field];
  const int row_modes = given.columns / 2 + 1;
  wait_for_earlier_kernels();
  if (global_index() < Offset{given.rows} * given.columns) given.padded[global_index()] = 0;
  if (thread_index() < row_modes)
    modes[thread_index()] = given.fine_modes[block_index() * row_modes + thread_index()];
  __syncthreads();
  // Each mode but the first stands for its opposite too.
  for (int y = thread_index(); y < given.fine_columns; y += block_size) {
    given.fine[block_index() * given.fine_columns + y] =
        2 * series_at(turn_by(y, given.fine_columns), modes, row_modes).re - modes[0].re;
  }
}

}  // namespace wigner::kernels
