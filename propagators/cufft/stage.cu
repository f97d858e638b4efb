// All of a Multiply but its transforms.
// Generated: phase(at), damping(at).

#include "propagators/cufft/arguments.hpp"
#include "propagators/gpu/modes.cuh"
#include "propagators/gpu/polar.cuh"

namespace wigner::kernels {

/// Moves a batch of slices to or from contiguous doubles. A tile passes through shared
/// memory, so that on both sides neighbouring threads touch neighbouring cells.
template <bool Gathering>
__forceinline__ void transpose(const TransposeArguments& given) {
  __shared__ double tile[transpose_tile][transpose_tile + 1];
  const int tiles_across = (given.batch.count + transpose_tile - 1) / transpose_tile;
  const int first_slice = block_index() % tiles_across * transpose_tile;
  const int first_point = block_index() / tiles_across * transpose_tile;
  const int lane = thread_index() % transpose_tile;

  const auto exchange = []<class Cell>(Cell& cell, double& slot, bool into_tile) {
    if (into_tile) {
      slot = cell;
    } else {
      cell = static_cast<Cell>(slot);
    }
  };
  if (given.inner == 1) {  // Then only the type changes.
    const Offset cells = Offset{given.batch.count} * given.size;
    for (int first = 0; first < transpose_tile * transpose_tile; first += block_size) {
      const Offset cell =
          Offset{block_index()} * transpose_tile * transpose_tile + first + thread_index();
      if (cell < cells)
        exchange(given.state[given.batch.first * given.size + cell], given.contiguous[cell],
                 Gathering);
    }
    return;
  }
  const auto for_each_row = [](auto visit) {
#pragma unroll
    for (int row = 0; row < transpose_tile; row += block_size / transpose_tile) {
      visit(row + thread_index() / transpose_tile);
    }
  };
  const auto strided_side = [&] {
    if (first_slice + lane >= given.batch.count) return;
    const Offset slice = given.batch.first + first_slice + lane;
    Real* const cells =
        given.state + slice / given.inner * given.size * given.inner + slice % given.inner;
    for_each_row([&](int row) {
      const int point = first_point + row;
      if (point < given.size) exchange(cells[point * given.inner], tile[row][lane], Gathering);
    });
  };
  const auto contiguous_side = [&] {
    if (first_point + lane >= given.size) return;
    for_each_row([&](int row) {
      const Offset slice = first_slice + row;
      if (slice >= given.batch.count) return;
      exchange(given.contiguous[slice * given.size + first_point + lane], tile[lane][row],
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
  with_own_mode(given.spectra, given.time, [&](PreciseComplex& value, const Point& at) {
    const double size = given.scale * exp(-given.repeats * damping(at));
    value = times(value, polar(size, given.repeats * phase(at)));
  });
}

}  // namespace wigner::kernels
