// The middle one of three passes, for planes that shared memory cannot hold: momentum planes that
// are too large, and the planes of positions, whose cells lie far apart. lines.cu transforms the
// columns before and after. This pass transforms the rows, multiplies, and transforms them back.
//
// A block takes all the rows of a momentum plane, a tile at a time, and so has its sums. Of the
// planes of positions it takes one tile, with the same row of several neighbours.
//
// Generated: lanes, resident_blocks, shared_bytes.

#include "propagators/fused/plane_factors.cuh"
#include "propagators/fused/sums.cuh"

namespace wigner::kernels {

static_assert(!packs_rows);

constexpr bool of_momenta = row_axis == axis_p_y;
using Rows = Tile<Row, lanes, of_momenta>;

struct Shared {
  Rows tile;
  PlaneSums sums;
  PlaneFactors factors;
};
static_assert(sizeof(Shared) <= shared_bytes);

__forceinline__ void change_tile(Shared& shared, const PassArguments& given, int set, int first,
                                 RunningSums& sums) {
  constexpr Offset to_imaginary_part = Offset{half_columns} * row_stride;
  const auto exists = [&](int lane) {
    return interleaved_rows % lanes == 0 || first + lane < interleaved_rows;
  };
  const auto cell_at = [&](int lane, bool mirror, int c) {
    const int k = (first + lane) / row_stride;
    const int row = mirror ? mirror_of(k) : k;
    return given.state.cells + ((Offset{set} * rows + row) * columns + c) * row_stride +
           (first + lane) % row_stride;
  };

  Rows::for_each_sequence([&](int lane, int sequence) {
    if (!exists(lane)) return;
    Row::Sequence values{};
    unpack(values, (first + lane) / row_stride, sequence, [&](bool mirror, int c) {
      const Real* const cell = cell_at(lane, mirror, c);
      return Complex{cell[0], cell[to_imaginary_part]};
    });
    Row::first_forward(values, sequence, shared.tile.slots(lane));
  });
  __syncthreads();
  Rows::for_each_group([&](int lane, int group) {
    if (!exists(lane)) return;
    shared.factors.multiply(given, set, first + lane, group, shared.tile.slots(lane),
                            [&](Complex value, int mode) {
                              if (of_momenta)
                                shared.sums.observe(given, sums, value, first + lane, mode);
                            });
  });
  __syncthreads();
  // A thread reads only the slots that it will write first in the next tile.
  Rows::for_each_sequence([&](int lane, int sequence) {
    if (!exists(lane)) return;
    Row::Sequence values{};
    Row::first_backward(values, sequence, shared.tile.slots(lane));
    pack(values, (first + lane) / row_stride, sequence, [&](bool mirror, int c, Complex z) {
      Real* const cell = cell_at(lane, mirror, c);
      cell[0] = z.re;
      cell[to_imaginary_part] = z.im;
    });
  });
}

extern "C" __global__ void __launch_bounds__(threads, resident_blocks)
    change_rows(Given<PassArguments> given) {
  auto& shared = shared_memory<Shared>();
  wait_for_earlier_kernels();
  RunningSums sums{};
  const int set = of_momenta ? block_index() : 0;
  shared.factors.tabulate(given, set);
  if constexpr (of_momenta) {
#pragma unroll 1
    for (int first = 0; first < complex_rows; first += lanes)
      change_tile(shared, given, set, first, sums);
    if (!given.record) return;
    shared.sums.gather(sums, 0);
    __syncthreads();
    shared.sums.record(given, set);
  } else {
    change_tile(shared, given, set, block_index() * lanes, sums);
  }
}

}  // namespace wigner::kernels
