#pragma once

// What every kernel file, and the code generated for it, builds on.

#include "core/expression/functions.hpp"
#include "core/expression/splines.hpp"
#include "propagators/gpu/platform.cuh"

namespace wigner::kernels {

__forceinline__ int thread_index() { return static_cast<int>(threadIdx.x); }
__forceinline__ int block_index() { return static_cast<int>(blockIdx.x); }

/// The index of this thread in a launch with blocks of `block_size`.
__forceinline__ Offset global_index() {
  return static_cast<Offset>(block_index()) * block_size + thread_index();
}

/// The values of the variables of an expression. The compiler drops the loads that it does not use.
struct Point {
  double value[time_variable + 1]{};

  __forceinline__ explicit Point(double time) { value[time_variable] = time; }

  /// Sets the coordinate, the wave number and the Nyquist wave of one axis.
  __forceinline__ void place(const GridView& grid, int axis, int index) {
#pragma unroll
    for (int variable = axis; variable < time_variable; variable += axes) {
      value[variable] = __ldg(&grid.tables[variable][index]);
    }
  }

  /// Places `axis` and the next one, by an index into their plane.
  __forceinline__ void place_in_plane(const GridView& grid, int axis, int index) {
    place(grid, axis, index / grid.points[axis + 1]);
    place(grid, axis + 1, index % grid.points[axis + 1]);
  }
};

__forceinline__ int plane_count(const GridView& grid) {
  return grid.points[axis_x] * grid.points[axis_y];
}

__forceinline__ int plane_size(const GridView& grid) {
  return grid.points[axis_p_x] * grid.points[axis_p_y];
}

/// The momentum plane of this block, in a launch with one block for each (x, y).
__forceinline__ Real* plane_of_block(const StateView& state) {
  return state.cells + static_cast<Offset>(block_index()) * plane_size(state.grid);
}

/// The sum over a block of `Threads`, in a fixed order. Every thread gets it.
template <int Threads>
__forceinline__ double block_sum(double value) {
  constexpr int warps = Threads / warp_size;
  __shared__ double warp_sums[warps];
  const int lane = thread_index() % warp_size;
  value = warp_sum(value);
  __syncthreads();  // An earlier sum may still be reading.
  if (lane == 0) warp_sums[thread_index() / warp_size] = value;
  __syncthreads();
  return warp_sum(lane < warps ? warp_sums[lane] : 0);
}

__forceinline__ Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
__forceinline__ Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
__forceinline__ Complex operator*(Complex a, Real b) { return {a.re * b, a.im * b}; }
__forceinline__ Complex conjugate(Complex a) { return {a.re, -a.im}; }

__forceinline__ Complex operator*(Complex a, Complex b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

__forceinline__ PreciseComplex times(PreciseComplex a, PreciseComplex b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/// Re(value conj(mode)), in double.
__forceinline__ double product(Complex value, PreciseComplex mode) {
  return value.re * mode.re + value.im * mode.im;
}

__forceinline__ PreciseComplex read_only(const PreciseComplex* mode) {
  const double2 parts = __ldg(reinterpret_cast<const double2*>(mode));
  return {parts.x, parts.y};
}

/// a times a constant and a power of two. In single precision the constant has two parts, since the
/// error of rounding it to one would act alike at every step.
__forceinline__ Complex times_constant(Complex a, double constant, Real power_of_two = 1) {
  const Real high = static_cast<Real>(constant) * power_of_two;
  const auto rest = static_cast<Real>(constant - static_cast<Real>(constant));
  if (rest == 0) return a * high;
  const Real low = rest * power_of_two;
  return {fma(a.re, high, a.re * low), fma(a.im, high, a.im * low)};
}

}  // namespace wigner::kernels
