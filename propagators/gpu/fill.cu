// Generated: initial_value(at).

#include "generated.cuh"

namespace wigner::kernels {

/// cell = factor initial_value. One block for each momentum plane.
extern "C" __global__ void fill(Given<FillArguments> given) {
  const GridView& grid = given.state.grid;
  Real* const plane = plane_of_block(given.state);
  Point at(0);
  at.place_in_plane(grid, axis_x, block_index());
  double size = 0;
  for (int cell = thread_index(); cell < plane_size(grid); cell += block_size) {
    at.place_in_plane(grid, axis_p_x, cell);
    const double w = initial_value(at);
    plane[cell] = static_cast<Real>(given.factor * w);
    size += fabs(w);
  }
  size = block_sum<block_size>(size);
  if (thread_index() == 0) given.sizes[block_index()] = size;
}

}  // namespace wigner::kernels
