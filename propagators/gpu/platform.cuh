#pragma once

// The few things that the host cannot imitate. tests/emulator/cuda_on_host.hpp has its own.

#include "propagators/gpu/arguments.hpp"

#ifdef __CUDACC_RTC__
namespace wigner::kernels {

/// The one parameter of a kernel.
template <class Arguments>
using Given = const Arguments;

/// The block's dynamic shared memory.
template <class Layout>
__forceinline__ Layout& shared_memory() {
  extern __shared__ __align__(16) unsigned char bytes[];
  return *reinterpret_cast<Layout*>(bytes);
}

/// The sum over the lanes of a warp that lie a multiple of a power of two apart, in a fixed order.
/// The whole warp calls it, and every lane gets its sum.
__forceinline__ double warp_sum(double value, int apart = 1) {
  for (int distance = warp_size / 2; distance >= apart; distance /= 2) {
    value += __shfl_xor_sync(~0U, value, distance);
  }
  return value;
}

/// A kernel whose launch `starts_early` calls this before it touches memory that the
/// earlier kernels may still be using.
__forceinline__ void wait_for_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" : : : "memory");
#endif
}

/// Once all blocks have called this, the next kernel may start, and go as far as its own wait.
/// Its blocks then fill the first free multiprocessors, which slows a kernel that has few.
__forceinline__ void let_later_kernels_start() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;" : : : "memory");
#endif
}

/// As __syncthreads, for all the blocks of a cluster. The planner knows which cards have those.
__forceinline__ void cluster_barrier() {
#if __CUDA_ARCH__ >= 900
  asm volatile("barrier.cluster.arrive.aligned;\nbarrier.cluster.wait.aligned;" : : : "memory");
#else
  __trap();
#endif
}

/// The same, where each block has written only to its own shared memory. It spares the fence over
/// the whole card, which takes a microsecond.
__forceinline__ void cluster_barrier_for_own_writes() {
#if __CUDA_ARCH__ >= 900 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
  asm volatile(
      "fence.release.sync_restrict::shared::cta.cluster;\n"
      "barrier.cluster.arrive.relaxed.aligned;\nbarrier.cluster.wait.aligned;"
      :
      :
      : "memory");
#else
  cluster_barrier();
#endif
}

/// What stands at the same place in the shared memory of a block of this cluster.
template <class Value>
__forceinline__ Value& in_block(unsigned rank, Value& own) {
  Value* theirs = &own;
#if __CUDA_ARCH__ >= 900
  asm("mapa.u64 %0, %1, %2;" : "=l"(theirs) : "l"(&own), "r"(rank));
#endif
  return *theirs;
}

/// Spins until blocks with lower numbers, which a GPU starts sooner, have counted this far.
__forceinline__ void wait_for_count(const unsigned* counter, unsigned count) {
  unsigned seen = 0;
  do {
    asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(seen) : "l"(counter) : "memory");
  } while (seen < count);
}

/// threadIdx.x, which the compiler cannot tell from any other reading. So it fetches twiddles and
/// works out addresses anew in each round, where holding on to them would spill registers.
__forceinline__ int fresh_thread_index() {
  unsigned index = 0;
  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(index));
  __builtin_assume(index < 1024);
  return index;
}

/// A store that the L2 cache need not keep.
__forceinline__ void store_streaming(Complex& place, Complex value) {
  if constexpr (sizeof(Real) == sizeof(double)) {
    __stcs(reinterpret_cast<double2*>(&place), double2{value.re, value.im});
  } else {
    __stcs(reinterpret_cast<float2*>(&place),
           float2{static_cast<float>(value.re), static_cast<float>(value.im)});
  }
}

/// Spins for this many cycles of the clock.
__forceinline__ void idle_for(int cycles) {
  const long long end = clock64() + cycles;
  while (clock64() < end) {
  }
}

/// Has a block of `Threads` ask the L2 cache for values that it will soon read.
template <int Threads, class Value>
__forceinline__ void prefetch(const Value* values, int count) {
  constexpr int values_in_a_line = 128 / sizeof(Value);
#pragma unroll
  for (int first = 0; first < count; first += Threads * values_in_a_line) {
    const int index = first + threadIdx.x * values_in_a_line;
    if (index < count) asm volatile("prefetch.global.L2 [%0];" : : "l"(values + index));
  }
}

#if __CUDA_ARCH__ >= 900
#define WIGNER_TENSOR_CORES

/// sums += a b on the tensor cores, for a whole warp. patch.cuh says which lane holds what.
__forceinline__ void add_tensor_product(double (&sums)[4], double a_upper, double a_lower,
                                        double b) {
  asm volatile(
      "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, "
      "%2, %3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(a_upper), "d"(a_lower), "d"(b));
}
#endif

}  // namespace wigner::kernels
#endif
