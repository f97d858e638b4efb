// The kernels of GpuState that need no expression: setting, combining and projecting.

#include "propagators/gpu/common.cuh"

namespace wigner::kernels {

/// One thread for each value.
extern "C" __global__ void set_cells(Given<SetCellsArguments> given) {
  const Offset index = global_index();
  if (index < given.count)
    given.cells[given.first + index] = static_cast<Real>(given.values[index]);
}

/// One block for each momentum plane.
extern "C" __global__ void combine(Given<CombineArguments> given) {
  Real* const plane = plane_of_block(given.state);
  const Real* const other = given.other + (plane - given.state.cells);
#pragma unroll 4
  for (int cell = thread_index(); cell < plane_size(given.state.grid); cell += block_size) {
    plane[cell] = static_cast<Real>(given.weight * plane[cell] + given.other_weight * other[cell]);
  }
}

/// The sums of W, of max(-W, 0) and of W^2. One block for each momentum plane.
extern "C" __global__ void sum_planes(Given<SumPlanesArguments> given) {
  const GridView& grid = given.state.grid;
  const Real* const plane = plane_of_block(given.state);
  double total = 0;
  double negative = 0;
  double square = 0;
#pragma unroll 4
  for (int cell = thread_index(); cell < plane_size(grid); cell += block_size) {
    const double w = plane[cell];
    total += w;
    negative += fabs(w) - w;
    square += w * w;
  }
  total = block_sum<block_size>(total);
  negative = block_sum<block_size>(negative);
  square = block_sum<block_size>(square);
  if (thread_index() == 0) {
    given.sums[block_index()] = total;
    given.sums[plane_count(grid) + block_index()] = negative / 2;
    given.sums[2 * static_cast<Offset>(plane_count(grid)) + block_index()] = square;
  }
}

/// One block for each momentum plane.
extern "C" __global__ void sum_products(Given<OverlapArguments> given) {
  const Real* const plane = plane_of_block(given.state);
  const Real* const other = given.other + (plane - given.state.cells);
  double sum = 0;
#pragma unroll 4
  for (int cell = thread_index(); cell < plane_size(given.state.grid); cell += block_size)
    sum += static_cast<double>(plane[cell]) * other[cell];
  sum = block_sum<block_size>(sum);
  if (thread_index() == 0) given.sums[block_index()] = sum;
}

/// The sum over the middle index. One thread for each result.
template <class Value>
__forceinline__ void sum_axis(const SumAxisArguments<Value>& given) {
  const Offset result = global_index();
  if (result >= given.outer * given.inner) return;
  const Value* const line =
      given.values + result / given.inner * given.length * given.inner + result % given.inner;
  double sum = 0;
#pragma unroll 8
  for (Offset j = 0; j < given.length; ++j) sum += line[j * given.inner];
  given.sums[result] = sum;
}

extern "C" __global__ void form_marginal(Given<SumAxisArguments<Real>> given) { sum_axis(given); }
extern "C" __global__ void sum_marginal(Given<SumAxisArguments<double>> given) { sum_axis(given); }

}  // namespace wigner::kernels
