// The sums of the probes, factored as in factored_probes.hpp.
// Generated: integrand_count, integrands(at, results), term_count, routine_term_count,
// term_weight(term, at), parts_of_a_term.

#include "generated.cuh"

namespace wigner::kernels {

/// The sums of g W for each integrand g, and of W^2. One block for each momentum plane.
extern "C" __global__ void __launch_bounds__(block_size)
    sum_integrands(Given<SumIntegrandsArguments> given) {
  const GridView& grid = given.state.grid;
  const Real* const plane = plane_of_block(given.state);
  Point at(given.time);
  at.place_in_plane(grid, axis_x, block_index());

  constexpr int columns = integrand_count + 1;
  double sums[columns]{};
  for (int cell = thread_index(); cell < plane_size(grid); cell += block_size) {
    at.place_in_plane(grid, axis_p_x, cell);
    const double w = plane[cell];
    double factors[columns];
    integrands(at, factors);
    factors[integrand_count] = w;
#pragma unroll
    for (int column = 0; column < columns; ++column) sums[column] += factors[column] * w;
  }
#pragma unroll
  for (int column = 0; column < columns; ++column) {
    const double sum = block_sum<block_size>(sums[column]);
    const Offset slot = static_cast<Offset>(column) * plane_count(grid) + block_index();
    if (thread_index() == 0) given.plane_sums[slot] = sum;
  }
}

/// The sum over (x, y) of a term's weight times its plane sums: a block for each part of each
/// in a record. The kernel before it writes nothing that a weight reads, so those need not wait.
extern "C" __global__ void __launch_bounds__(block_size)
    weigh_terms(Given<WeighTermsArguments> given) {
  const int record = block_index() / parts_of_a_term / term_count;
  const int term = block_index() / parts_of_a_term % term_count;
  const int first = block_index() % parts_of_a_term * block_size + thread_index();
  const bool is_wanted = term < routine_term_count || given.is_full[record];
  const int planes = plane_count(given.grid);
  const Offset column = Offset{record} * (integrand_count + 1) + given.column_of_term[term];
  const double* const plane_sums = given.plane_sums + column * planes;
  Point at(given.times[record]);
  double sum = 0;
  for (int plane = first; is_wanted && plane < planes; plane += parts_of_a_term * block_size) {
    at.place_in_plane(given.grid, axis_x, plane);
    const double weight = term_weight(term, at);
    wait_for_earlier_kernels();
    sum += weight * plane_sums[plane];
  }
  wait_for_earlier_kernels();
  sum = block_sum<block_size>(sum);
  if (thread_index() == 0) given.term_sums[block_index()] = sum;
}

}  // namespace wigner::kernels
