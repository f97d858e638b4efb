// A stage along one axis that depends on only one other, in one pass over the state. A drift along
// x depends on p_x, and a shear along p_x on p_y.
//
//     W <- F^-1[ exp(i phase - damping)(wave number, other coordinate) F[W] ]
//
// Such a stage maps real lines to real lines. So two neighbours on a third axis, which have the
// same factors, ride as the real and imaginary part of one line, and need no untangling.
//
// Generated: line_axis, length, stride, other_axis, other_points, other_stride, partner (the
// distance between the two lines of a pair), threads_per_line, lines_per_block, threads,
// resident_blocks, shared_bytes, phase(at), damping(at).

#include "propagators/fused/arguments.hpp"
#include "propagators/fused/line.cuh"

namespace wigner::kernels {

using PairedLine = Line<length, threads_per_line>;

/// Neighbouring threads take neighbouring cells, so that their loads coalesce: those of one line if
/// it is contiguous, and those of neighbouring lines if not.
constexpr bool contiguous = stride == 1;

/// Where the threads of a line are neighbours, odd pitches spread their slots over the banks.
struct Tile {
  static constexpr int pitch = lines_per_block + (contiguous ? 1 : 0);
  Complex slots[PairedLine::held][threads_per_line * pitch + (contiguous ? 1 : 0)];
};
static_assert(sizeof(Tile) <= shared_bytes);

__forceinline__ int entry_of(int mode, int other) {
  return contiguous ? other * length + mode : mode * other_points + other;
}

/// The first cell of the first line of a pair.
__forceinline__ Offset start_of(Offset pair) {
  constexpr int lines_apart = partner > stride ? partner / length : partner;
  const Offset line = pair / lines_apart * 2 * lines_apart + pair % lines_apart;
  return line / stride * stride * length + line % stride;
}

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
  const int mode = static_cast<int>(global_index()) / other_points;
  const int other = static_cast<int>(global_index()) % other_points;
  if (mode >= length) return;
  Point at(given.time);
  at.place(given.grid, line_axis, mode);
  at.place(given.grid, other_axis, other);
  given.table[entry_of(mode, other)] = polar(exp(-damping(at)) / length, phase(at));
}

extern "C" __global__ void __launch_bounds__(threads, resident_blocks)
    change_lines(Given<LineArguments> given) {
  auto& tile = shared_memory<Tile>();
  const int lane =
      contiguous ? thread_index() / threads_per_line : thread_index() % lines_per_block;
  const int thread =
      contiguous ? thread_index() % threads_per_line : thread_index() / lines_per_block;
  const auto slot = [&](int group, int j) -> Complex& {
    return tile.slots[group][j * Tile::pitch + lane];
  };

  const Offset start = start_of(static_cast<Offset>(block_index()) * lines_per_block + lane);
  const auto other = static_cast<int>(start / other_stride % other_points);
  Real* const cells = given.state + start;
  const auto cell = [&](int j) {
    return cells + static_cast<Offset>(PairedLine::point(thread, j)) * stride;
  };

  PairedLine::Held values;
#pragma unroll
  for (int j = 0; j < PairedLine::held; ++j) values[j] = load_pair(cell(j));
  PairedLine::wide_forward(values, thread, slot);
  __syncthreads();
  PairedLine::change_modes(thread, slot, [&](Complex value, int mode) {
    return value * given.factors[entry_of(mode, other)];
  });
  __syncthreads();
  PairedLine::wide_backward(values, thread, slot);
#pragma unroll
  for (int j = 0; j < PairedLine::held; ++j) store_pair(cell(j), values[j]);
}

}  // namespace wigner::kernels
