// The mean field of a state (see field_solver.hpp). cuFFT takes its two transforms, around
// `spread_modes`. On a small plane those five or six launches would be a tenth of a step, so there
// two kernels sum the series themselves.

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

__forceinline__ PreciseComplex times_plus(PreciseComplex a, PreciseComplex b, PreciseComplex c) {
  return {fma(a.re, b.re, fma(-a.im, b.im, c.re)), fma(a.re, b.im, fma(a.im, b.re, c.im))};
}

struct FourSums {
  PreciseComplex at[4];
};
static_assert(plane_refinement == 4);

/// The sum of terms[k] w^k at w = z, iz, -z and -iz. Horner's rule in z^4 sums every fourth term,
/// and all four points share those sums. The terms are 0 from `count` to the next multiple of 4.
__forceinline__ FourSums sum_series(const PreciseComplex* terms, int count, PreciseComplex z,
                                    PreciseComplex fourth_power) {
  PreciseComplex parts[4]{};
#pragma unroll 2
  for (int k = (count - 1) / 4 * 4; k >= 0; k -= 4) {
#pragma unroll
    for (int j = 0; j < 4; ++j) parts[j] = times_plus(parts[j], fourth_power, terms[k + j]);
  }
  const PreciseComplex square = times(z, z);
  FourSums sums{};
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    const PreciseComplex w = half == 0 ? z : PreciseComplex{-z.im, z.re};
    const PreciseComplex w_w = half == 0 ? square : PreciseComplex{-square.re, -square.im};
    const PreciseComplex even = times_plus(parts[2], w_w, parts[0]);
    const PreciseComplex odd = times_plus(parts[3], w_w, parts[1]);
    sums.at[half] = times_plus(odd, w, even);
    sums.at[half + 2] = times_plus(odd, {-w.re, -w.im}, even);
  }
  return sums;
}

constexpr int most_points = most_points_of_a_small_field;
static_assert(most_points == block_size);

/// Mode `block_index()` of each row of the density, from the roots for that mode.
__forceinline__ void transform_rows(const FieldArguments& given, const PreciseComplex* roots,
                                    PreciseComplex* modes) {
  constexpr int sharing = 4;  // Lanes of a warp for each row.
  constexpr int apart = warp_size / sharing;
  constexpr int at_once = 64;
  static_assert(most_points % at_once == 0);
  const int part = thread_index() % warp_size / apart;
#pragma unroll 1
  for (int first = thread_index() / warp_size * apart; first < given.filled_rows;
       first += block_size / sharing) {
    const int x = first + thread_index() % apart;
    const bool exists = x < given.filled_rows;
    PreciseComplex sum{};
#pragma unroll 1
    for (int start = 0; start < given.filled_columns; start += at_once) {
#pragma unroll
      for (int j = 0; j < at_once; j += sharing) {
        const int y = start + j + part;
        const bool is_filled = exists && y < given.filled_columns;
        const double density = is_filled ? given.padded[x * given.columns + y] : 0;
        sum = {sum.re + density * roots[y].re, sum.im - density * roots[y].im};
      }
    }
    sum = {warp_sum(sum.re, apart), warp_sum(sum.im, apart)};
    if (exists && part == 0) modes[x] = sum;
  }
}

/// One block for each mode along y. Leaves the field as (fine x, mode along y).
extern "C" __global__ void __launch_bounds__(block_size)
    solve_along_x(Given<FieldArguments> given) {
  __shared__ PreciseComplex roots[most_points];
  __shared__ PreciseComplex of_rows[most_points];
  __shared__ PreciseComplex modes[most_points + 8];
  const bool has_row = thread_index() < given.rows;
  const int own = has_row ? thread_index() : 0;
  const int row_modes = given.columns / 2 + 1;
  // The series begins at a multiple of 4, at or below the most negative mode.
  const int negative = (given.rows / 2 + 3) / 4 * 4;
  const PreciseComplex z = given.roots_along_x[own];
  const PreciseComplex fourth_power = given.roots_along_x[4 * own];
  const PreciseComplex lowest = given.roots_along_x[negative * own % given.fine_rows];
  const double factor = factor_of(given, own * row_modes + block_index());
  roots[thread_index()] = given.roots_along_y[thread_index() * block_index() % given.columns * 4];
  for (int k = thread_index(); k < most_points + 8; k += block_size) modes[k] = {};
  wait_for_earlier_kernels();
  __syncthreads();
  transform_rows(given, roots, of_rows);
  __syncthreads();

  if (has_row) {
    PreciseComplex mode{};
#pragma unroll 4
    for (int x = given.filled_rows - 1; x >= 0; --x)
      mode = times_plus(mode, {fourth_power.re, -fourth_power.im}, of_rows[x]);
    modes[negative + (2 * own < given.rows ? own : own - given.rows)] = {factor * mode.re,
                                                                         factor * mode.im};
  }
  __syncthreads();
  if (!has_row) return;
  const FourSums sums = sum_series(modes, negative + (given.rows + 1) / 2, z, fourth_power);
#pragma unroll
  for (int quarter = 0; quarter < 4; ++quarter) {
    given.fine_modes[(own + quarter * given.rows) * row_modes + block_index()] =
        times(sums.at[quarter], {lowest.re, -lowest.im});
  }
}

/// One block for each fine x, with a thread for each padded y in whole warps. It also clears the
/// padded density, for a sum over processes.
extern "C" __global__ void __launch_bounds__(block_size) sum_along_y(Given<FieldArguments> given) {
  __shared__ PreciseComplex modes[most_points];
  const bool has_column = thread_index() < given.columns;
  const int own = has_column ? thread_index() : 0;
  const int row_modes = given.columns / 2 + 1;
  const PreciseComplex z = given.roots_along_y[own];
  const PreciseComplex fourth_power = given.roots_along_y[4 * own];
  wait_for_earlier_kernels();
  modes[thread_index()] = thread_index() < row_modes
                              ? given.fine_modes[block_index() * row_modes + thread_index()]
                              : PreciseComplex{};
  __syncthreads();
  if (!has_column) return;
  if (block_index() < given.rows) given.padded[block_index() * given.columns + own] = 0;
  const FourSums sums = sum_series(modes, row_modes, z, fourth_power);
  // Each mode but the first stands for its opposite too.
#pragma unroll
  for (int quarter = 0; quarter < 4; ++quarter) {
    given.fine[block_index() * given.fine_columns + own + quarter * given.columns] =
        2 * sums.at[quarter].re - modes[0].re;
  }
}

}  // namespace wigner::kernels
