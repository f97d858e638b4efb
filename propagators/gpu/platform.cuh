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

/// The sum over a whole warp, in a fixed order. Every lane gets it.
__forceinline__ double warp_sum(double value) {
  for (int distance = warp_size / 2; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(~0U, value, distance);
  }
  return value;
}

#if __CUDA_ARCH__ >= 900
#define WIGNER_TENSOR_CORES

/// sums += a b on the tensor cores, for a whole warp. matrix.cu says which lane holds what.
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
