// A stage along one position q that depends only on its momentum p, in one pass over the state:
//
//     W <- F^-1[ exp(i phase - damping)(lambda_q, p) F[W] ]
//
// Such a stage maps real lines to real lines. So two neighbours in the other momentum, which have
// the same factors, ride as the real and imaginary part of one line, and need no untangling.
//
// Generated: position_axis, length, rows and columns (the points of p_x and p_y), stride,
// threads_per_line, lines_per_block, threads, resident_blocks, shared_bytes, phase(at),
// damping(at).

#include "propagators/fused/arguments.hpp"
#include "propagators/fused/line.cuh"

namespace wigner::kernels {

constexpr bool along_x = position_axis == axis_x;
constexpr int momentum_axis = along_x ? axis_p_x : axis_p_y;
constexpr int momenta = along_x ? rows : columns;

/// The distance between the two real lines of a pair.
constexpr int partner = along_x ? 1 : columns;

using DriftLine = Line<length, threads_per_line>;

struct Tile {
  Complex slots[DriftLine::held][threads_per_line][lines_per_block];
};
static_assert(sizeof(Tile) <= shared_bytes);

__forceinline__ Complex load_pair(const Real* cell) {
  if constexpr (partner == 1) return *reinterpret_cast<const Complex*>(cell);
  return {cell[0], cell[partner]};
}

__forceinline__ void store_pair(Real* cell, Complex value) {
  if constexpr (partner == 1) {
    *reinterpret_cast<Complex*>(cell) = value;
  } else {
    cell[0] = value.re;
    cell[partner] = value.im;
  }
}

/// The factors, with the 1/length of the transforms. One thread for each.
extern "C" __global__ void tabulate(Given<TabulateArguments> given) {
  const auto entry = static_cast<int>(global_index());
  if (entry >= length * momenta) return;
  Point at(given.time);
  at.place(given.grid, position_axis, entry / momenta);
  at.place(given.grid, momentum_axis, entry % momenta);
  given.table[entry] = polar(exp(-damping(at)) / length, phase(at));
}

/// Neighbouring threads take neighbouring pairs of lines, so their loads coalesce.
extern "C" __global__ void __launch_bounds__(threads, resident_blocks)
    drift(Given<DriftArguments> given) {
  auto& tile = shared_memory<Tile>();
  const int lane = thread_index() % lines_per_block;
  const int thread = thread_index() / lines_per_block;
  const auto slot = [&](int group, int j) -> Complex& { return tile.slots[group][j][lane]; };

  const Offset pair = static_cast<Offset>(block_index()) * lines_per_block + lane;
  const Offset line = pair / partner * 2 * partner + pair % partner;
  const auto momentum = static_cast<int>((along_x ? line / columns : line) % momenta);
  Real* const cells = given.state + line / stride * stride * length + line % stride;
  const auto cell = [&](int j) {
    return cells + static_cast<Offset>(DriftLine::point(thread, j)) * stride;
  };

  DriftLine::Held values;
#pragma unroll
  for (int j = 0; j < DriftLine::held; ++j) values[j] = load_pair(cell(j));
  DriftLine::wide_forward(values, thread, slot);
  __syncthreads();
  DriftLine::change_modes(thread, slot, [&](Complex value, int mode) {
    return value * given.factors[mode * momenta + momentum];
  });
  __syncthreads();
  DriftLine::wide_backward(values, thread, slot);
#pragma unroll
  for (int j = 0; j < DriftLine::held; ++j) store_pair(cell(j), values[j]);
}

}  // namespace wigner::kernels
