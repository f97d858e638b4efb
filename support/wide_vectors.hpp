#pragma once

/// Compiles a function for AVX2 too, and picks at run time. Sums in a fixed number of lanes keep
/// their bits, as that brings no fused multiply-add.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define WIGNER_WIDE_VECTORS [[gnu::target_clones("avx2", "default"), gnu::flatten]]
#else
#define WIGNER_WIDE_VECTORS
#endif

namespace wigner {

/// Four sums side by side, which stay in registers.
using FourLanes [[gnu::vector_size(4 * sizeof(double))]] = double;

inline double sum_of_lanes(const FourLanes& lanes) {
  return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]);
}

}  // namespace wigner
