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

}  // namespace wigner::kernels
#endif
