#pragma once

// Products of matrices in double, by a warp. They use the tensor cores where there are any.

#include "propagators/gpu/common.cuh"

namespace wigner::kernels {

constexpr int strip = columns_in_a_matrix_strip;

/// The results come in patches of 16 points and 8 lines, as the tensor cores make them. Lane l of a
/// warp holds the rows l/4 and l/4 + 8 of a patch, in the columns 2 (l mod 4) and the next.
constexpr int patch_points = 16;
constexpr int patch_lines = 8;
using Patch = double[4];

/// What a lane needs of the left factor a(row, half, k), for row + 8 half and k within a strip.
struct Strip {
#ifdef WIGNER_TENSOR_CORES
  static constexpr int count = 1;
#else
  static constexpr int count = strip;
#endif
  double values[count][2];

  template <class A>
  __forceinline__ explicit Strip(A a) {
#pragma unroll
    for (int i = 0; i < 2 * count; ++i) {
      values[i / 2][i % 2] =
          a(thread_index() % warp_size / 4, i % 2, count == 1 ? thread_index() % 4 : i / 2);
    }
  }
};

/// patch += a b, for b(k, column).
template <class B>
__forceinline__ void add_product(Patch& patch, const Strip& a, B b) {
  const int quarter = thread_index() % 4;
#ifdef WIGNER_TENSOR_CORES
  add_tensor_product(patch, a.values[0][0], a.values[0][1],
                     b(quarter, thread_index() % warp_size / 4));
#else
#pragma unroll
  for (int k = 0; k < strip; ++k) {
#pragma unroll
    for (int i = 0; i < 4; ++i) patch[i] += a.values[k][i / 2] * b(k, 2 * quarter + i % 2);
  }
#endif
}

/// The line of a column. Neighbouring lanes then write neighbouring lines, and they read from
/// different banks if those lie an odd number of complex values apart.
__forceinline__ int line_of_column(int column) { return column / 2 + column % 2 * 4; }

/// Calls visit(entry, point, line) for this lane's entries of a patch with such columns.
template <class Visit>
__forceinline__ void for_each_entry(Visit visit) {
#pragma unroll
  for (int entry = 0; entry < 4; ++entry) {
    visit(entry, thread_index() % warp_size / 4 + entry / 2 * 8,
          line_of_column(thread_index() % 4 * 2 + entry % 2));
  }
}

}  // namespace wigner::kernels
