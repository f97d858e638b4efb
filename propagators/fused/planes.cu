// The half kicks on either side of a whole step, and the sums between them, in one pass over the
// state. A block, or a cluster of them, holds one momentum plane in shared memory:
//
//     S = h F[W],   the sums from S,   W <- F^-1[h S]
//
// A closing kick first carries out the stages before it, if it `shears` or `rescales`.
//
// Generated: shears, rescales, planes, resident_planes (how many the card works on at once),
// cycles_between_starts, resident_blocks, shared_bytes.

#include "propagators/fused/plane.cuh"
#include "propagators/fused/plane_factors.cuh"
#include "propagators/fused/plane_rescaling.cuh"
#include "propagators/fused/plane_shears.cuh"
#include "propagators/fused/sums.cuh"

namespace wigner::kernels {

struct Shared {
  Plane plane;
  PlaneSums sums;  ///< Those of the cluster's first block are the ones in use.
  PlaneFactors factors;
};
static_assert(sizeof(Shared) <= shared_bytes);

/// Has the L2 cache fetch this block's share of a plane of `Size` values.
template <int Size, class Value = Real>
__forceinline__ void prefetch_plane(const void* values, int number) {
  constexpr int share = Size / cluster;
  prefetch<threads>(
      static_cast<const Value*>(values) + Offset{number} * Size + rank_in_cluster() * share, share);
}

/// From the loaded plane up to the second round of the rows.
template <bool Shears = shears, bool Rescales = rescales>
__forceinline__ void go_on_to_rows(const PassArguments& given, Plane& plane, PackedDecays packed) {
  static_assert(!(Shears || Rescales) || (cluster == 1 && packs_rows));
  if constexpr (Rescales) {
    if (given.close) {
      transform_rescaled(given, plane, packed.first);
      return;
    }
  }
  if constexpr (Shears) {
    if (given.close) shear_twice<Column>(plane, given.state.grid);
  }
  plane.finish_columns();
  wait_for_cluster();
  plane.unpack_rows(packed, [&](Row::Sequence& values, int k, int sequence) {
    if (Shears && given.close) shear_sequence(values, given.state.grid, k, sequence);
  });
}

extern "C" __global__ void __launch_bounds__(threads, resident_blocks)
    change_planes(Given<PassArguments> given) {
  auto& shared = shared_memory<Shared>();
  Plane& plane = shared.plane;
  PlaneSums& sums = cluster == 1 ? shared.sums : in_block(0, shared.sums);
  const int number = block_index() / cluster;
  Real* const cells = given.state.cells + Offset{number} * (rows * columns);

  wait_for_earlier_kernels();
  if (given.weights_follow) let_later_kernels_start();
  // Blocks that start together stay in step, and the memory would idle while they all compute.
  if (cycles_between_starts > 0 && number < resident_planes)
    idle_for(number * cycles_between_starts);

  shared.factors.tabulate(given, number);  // By a few warps, while the loads of the others go on.
  const bool is_rescaled = rescales && given.close;
  if (is_rescaled) {
    load_even_and_odd_parts(plane, cells);
  } else {
    plane.load_columns(cells);
  }
  __syncthreads();
  if (damping_is_stored) prefetch_plane<modes_in_a_plane>(given.factors, number);
  if (phase_is_stored) prefetch_plane<modes_in_a_plane, double>(given.phases, number);
  go_on_to_rows(given, plane, shared.factors.of_packed_row(given.close));
  __syncthreads();
  RunningSums running{};
  share_out_own<complex_rows, Row::groups>([&](int k, int group) {
    shared.factors.multiply(
        given, number, k, group, plane.slots_of_row(k),
        [&](Complex value, int mode) { sums.observe(given, running, value, k, mode); },
        is_rescaled);
  });
  sums.gather(running, rank_in_cluster());
  __syncthreads();
  plane.pack_rows(shared.factors.of_packed_row(given.open));
  wait_for_cluster();
  if (given.record && rank_in_cluster() == 0) shared.sums.record(given, number);
  if (number + resident_planes < planes)
    prefetch_plane<rows * columns>(given.state.cells, number + resident_planes);
  plane.unfinish_columns();
  __syncthreads();
  plane.store_columns(cells);
}

}  // namespace wigner::kernels
