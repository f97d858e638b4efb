#pragma once

// Lets a host compiler read the device code. It is included ahead of a kernel file, and the test
// program supplies what it declares (see fibres.cpp).

#include <cmath>
#include <numbers>

namespace wigner::emulator {

struct LaunchIndex {
  unsigned x = 0;
};

extern LaunchIndex current_thread;
extern LaunchIndex current_block;

void block_barrier();
void barrier_over_cluster();
double sum_over_warp(double value, int apart);
void* dynamic_shared_memory();
void* same_place_in_block(unsigned rank, void* own);

}  // namespace wigner::emulator

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): CUDA's own names
#define __global__
#define __device__
#define __constant__
#define __shared__ static
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)
#define __syncthreads wigner::emulator::block_barrier
#define threadIdx wigner::emulator::current_thread
#define blockIdx wigner::emulator::current_block

struct double2 {
  double x;
  double y;
};

template <class Value>
Value __ldg(const Value* address) {
  return *address;
}
inline void __threadfence() {}
inline void atomicInc(unsigned* counter, unsigned last) {
  *counter = *counter >= last ? 0 : *counter + 1;
}
inline double __dmul_rn(double a, double b) { return a * b; }
inline double __longlong_as_double(long long bits) { return __builtin_bit_cast(double, bits); }
inline int __double2loint(double value) {
  return static_cast<int>(__builtin_bit_cast(long long, value));
}
inline int __double2hiint(double value) {
  return static_cast<int>(__builtin_bit_cast(long long, value) >> 32);
}
inline double __hiloint2double(int high, int low) {
  return __longlong_as_double(static_cast<long long>(high) << 32 | static_cast<unsigned>(low));
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

using std::fma;

inline void sincospi(double half_turns, double* sine, double* cosine) {
  const double angle = std::numbers::pi * std::remainder(half_turns, 2.0);
  *sine = std::sin(angle);
  *cosine = std::cos(angle);
}

// As in propagators/gpu/platform.cuh.
namespace wigner::kernels {

/// By reference, so that every kernel can be called as a function of one pointer.
template <class Arguments>
using Given = const Arguments&;

template <class Layout>
Layout& shared_memory() {
  return *static_cast<Layout*>(emulator::dynamic_shared_memory());
}

template <int Threads>
void prefetch(const void* /*values*/, int /*count*/) {}

inline void cluster_barrier() { emulator::barrier_over_cluster(); }
inline void cluster_barrier_for_own_writes() { cluster_barrier(); }

template <class Value>
Value& in_block(unsigned rank, Value& own) {
  return *static_cast<Value*>(emulator::same_place_in_block(rank, &own));
}

inline void wait_for_earlier_kernels() {}
inline void let_later_kernels_start() {}
inline void store_streaming(auto& place, auto value) { place = value; }
inline void idle_for(int /*cycles*/) {}
inline int fresh_thread_index() { return static_cast<int>(threadIdx.x); }

inline double warp_sum(double value, int apart = 1) {
  return emulator::sum_over_warp(value, apart);
}

/// The blocks run one after the other, so a GPU could wait here for ever.
inline void wait_for_count(const unsigned* counter, unsigned count) {
  if (*counter < count) __builtin_trap();
}

}  // namespace wigner::kernels
