// All of a stage but its transforms.
// Generated: first_spectral_axis, last_spectral_axis, phase(at), damping(at).

#include "generated.cuh"
#include "propagators/cufft/arguments.hpp"

namespace wigner::kernels {

/// Moves a batch of strided sheets to or from contiguous memory. A tile passes through shared
/// memory, so that on both sides neighbouring threads touch neighbouring cells.
template <bool Gathering>
__forceinline__ void transpose(const TransposeArguments& given) {
  __shared__ Real tile[transpose_tile][transpose_tile + 1];
  const int tiles_across = (given.batch.count + transpose_tile - 1) / transpose_tile;
  const int first_sheet = block_index() % tiles_across * transpose_tile;
  const int first_point = block_index() / tiles_across * transpose_tile;
  const int lane = thread_index() % transpose_tile;

  const auto exchange = [](Real& cell, Real& slot, bool into_tile) {
    if (into_tile) {
      slot = cell;
    } else {
      cell = slot;
    }
  };
  const auto for_each_row = [](auto visit) {
#pragma unroll
    for (int row = 0; row < transpose_tile; row += block_size / transpose_tile) {
      visit(row + thread_index() / transpose_tile);
    }
  };
  const auto strided_side = [&] {
    if (first_sheet + lane >= given.batch.count) return;
    const Offset sheet = given.batch.first + first_sheet + lane;
    Real* const cells =
        given.state + sheet / given.inner * given.size * given.inner + sheet % given.inner;
    for_each_row([&](int row) {
      const int point = first_point + row;
      if (point < given.size) exchange(cells[point * given.inner], tile[row][lane], Gathering);
    });
  };
  const auto contiguous_side = [&] {
    if (first_point + lane >= given.size) return;
    for_each_row([&](int row) {
      const Offset sheet = first_sheet + row;
      if (sheet >= given.batch.count) return;
      exchange(given.contiguous[sheet * given.size + first_point + lane], tile[lane][row],
               !Gathering);
    });
  };

  Gathering ? strided_side() : contiguous_side();
  __syncthreads();
  Gathering ? contiguous_side() : strided_side();
}

extern "C" __global__ void gather(Given<TransposeArguments> given) { transpose<true>(given); }
extern "C" __global__ void scatter(Given<TransposeArguments> given) { transpose<false>(given); }

/// spectrum *= scale exp(repeats (i phase - damping)). One thread for each mode.
extern "C" __global__ void __launch_bounds__(block_size) multiply(Given<MultiplyArguments> given) {
  const Offset element = global_index();
  if (element >= static_cast<Offset>(given.batch.count) * given.modes) return;

  // A batch and a plane of sheets both have fewer than 2^31 elements, which keeps division cheap.
  int sheet = static_cast<int>(given.batch.first) + static_cast<int>(element) / given.modes;
  int mode = static_cast<int>(element) % given.modes;
  Point at(given.time);
#pragma unroll
  for (int axis = axes - 1; axis >= 0; --axis) {
    const int points = given.grid.points[axis];
    const int extent = axis == last_spectral_axis ? points / 2 + 1 : points;
    int& remaining = first_spectral_axis <= axis && axis <= last_spectral_axis ? mode : sheet;
    at.place(given.grid, axis, remaining % extent);
    remaining /= extent;
  }
  const double size = given.scale * exp(-given.repeats * damping(at));
  given.spectrum[element] = given.spectrum[element] * polar(size, given.repeats * phase(at));
}

}  // namespace wigner::kernels
