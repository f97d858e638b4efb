// The half kicks on either side of a whole step, and the sums between them, in one pass over the
// state. A block, or a cluster of them, holds one momentum plane in shared memory:
//
//     S = h F[W],   the sums from S,   W <- F^-1[h S]
//
// Generated: planes, resident_planes (how many the card works on at once), cycles_between_starts,
// resident_blocks, shared_bytes.

#include "propagators/fused/plane.cuh"
#include "propagators/fused/plane_factors.cuh"
#include "propagators/fused/sums.cuh"

namespace wigner::kernels {

struct Shared {
  Plane plane;
  PlaneSums sums;  ///< Those of the cluster's first block are the ones in use.
  PlaneFactors factors;
};
static_assert(sizeof(Shared) <= shared_bytes);

/// Has the L2 cache fetch this block's share of a plane of `Size` values.
template <int Size>
__forceinline__ void prefetch_plane(const void* values, int number) {
  constexpr int share = Size / cluster;
  prefetch<threads>(
      static_cast<const Real*>(values) + Offset{number} * Size + rank_in_cluster() * share, share);
}

extern "C" __global__ void __launch_bounds__(threads, resident_blocks)
    change_planes(Given<PassArguments> given) {
  auto& shared = shared_memory<Shared>();
  Plane& plane = shared.plane;
  PlaneSums& sums = cluster == 1 ? shared.sums : in_block(0, shared.sums);
  const int number = block_index() / cluster;
  Real* const cells = given.state.cells + Offset{number} * (rows * columns);

  wait_for_earlier_kernels();
  // Blocks that start together stay in step, and the memory would idle while they all compute.
  if (cycles_between_starts > 0 && number < resident_planes)
    idle_for(number * cycles_between_starts);

  plane.load_columns(cells);
  shared.factors.tabulate(given, number);
  __syncthreads();
  if (!damping_separates) prefetch_plane<modes_in_a_plane>(given.factors, number);
  plane.finish_columns();
  wait_for_cluster();
  plane.unpack_rows(shared.factors.of_packed_row(given.close));
  __syncthreads();
  RunningSums running{};
  share_out_own<complex_rows, Row::groups>([&](int k, int group) {
    shared.factors.multiply(
        given, number, k, group, plane.slots_of_row(k),
        [&](Complex value, int mode) { sums.observe(given, running, value, k, mode); });
  });
  sums.gather(running, rank_in_cluster());
  __syncthreads();
  plane.pack_rows(shared.factors.of_packed_row(given.open));
  wait_for_cluster();
  if (given.record && rank_in_cluster() == 0) shared.sums.record(given, number);
  plane.unfinish_columns();
  __syncthreads();
  if (number + resident_planes < planes)
    prefetch_plane<rows * columns>(given.state.cells, number + resident_planes);
  plane.store_columns(cells);
}

}  // namespace wigner::kernels
