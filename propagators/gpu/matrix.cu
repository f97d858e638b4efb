// Each line along one axis, times a dense matrix. A block works out `tile_points` points of the
// results for a few lines, and keeps them in registers while it sweeps along those lines.
//
// If that is all the points, it has read its lines whole by then, and overwrites them. Otherwise
// other blocks still need them, so the results are held back until `release_lines`.
//
// Generated: length, tile_points, contiguous (whether a line is).

#include "generated.cuh"

namespace wigner::kernels {

constexpr int tile_lines = lines_in_a_matrix_tile;
constexpr int tiles_along = (length + tile_points - 1) / tile_points;

/// The threads form a square, and each takes every `side`th point and line of the tile.
constexpr int side = 16;
static_assert(side * side == block_size);
constexpr int own_points = tile_points / side;
constexpr int own_lines = tile_lines / side;

using Results = double[own_points][own_lines];

/// Neighbouring threads take what is neighbouring in memory.
struct Place {
  int point = contiguous ? thread_index() % side : thread_index() / side;
  int line = contiguous ? thread_index() / side : thread_index() % side;
  int first_point = block_index() % tiles_along * tile_points;
  Real* lines[own_lines];  ///< Null beyond the last line.

  __forceinline__ explicit Place(const MatrixArguments& given) {
    const Offset first = given.first_line + block_index() / tiles_along * Offset{tile_lines};
#pragma unroll
    for (int j = 0; j < own_lines; ++j) {
      const Offset number = first + line + j * side;
      const Offset start = number / given.stride * given.stride * length + number % given.stride;
      lines[j] = number < given.end_line ? given.state + start : nullptr;
    }
  }
};

/// Calls visit(cell of the state, slot where it is held back, i, j) for each of a thread's results.
template <class Visit>
__forceinline__ void for_each_result(const MatrixArguments& given, const Place& place,
                                     Visit visit) {
  const Offset first_slot = block_index() * Offset{tile_points} * tile_lines + thread_index();
#pragma unroll
  for (int i = 0; i < own_points; ++i) {
    const int point = place.first_point + place.point + i * side;
#pragma unroll
    for (int j = 0; j < own_lines; ++j) {
      if (point >= length || place.lines[j] == nullptr) continue;
      visit(place.lines[j][point * given.stride], first_slot + (i * own_lines + j) * block_size, i,
            j);
    }
  }
}

/// What the results need of `side` points of the lines. The odd pitches avoid bank conflicts.
struct Slices {
  double matrix[tile_points][side + 1];
  double values[side][tile_lines + 1];

  __forceinline__ void load(const MatrixArguments& given, const Place& place, int first) {
    const int column = thread_index() % side;
#pragma unroll
    for (int i = 0; i < own_points; ++i) {
      const int row = thread_index() / side + i * side;
      const bool inside = place.first_point + row < length && first + column < length;
      const Offset entry = Offset{place.first_point + row} * length + first + column;
      matrix[row][column] = inside ? given.matrix[entry] : 0;
    }
#pragma unroll
    for (int j = 0; j < own_lines; ++j) {
      const int point = first + place.point;
      const bool inside = point < length && place.lines[j] != nullptr;
      values[place.point][place.line + j * side] =
          inside ? place.lines[j][point * given.stride] : 0;
    }
  }

  __forceinline__ void add_products(Results& results, const Place& place) const {
#pragma unroll
    for (int k = 0; k < side; ++k) {
#pragma unroll
      for (int i = 0; i < own_points; ++i) {
#pragma unroll
        for (int j = 0; j < own_lines; ++j) {
          results[i][j] += matrix[place.point + i * side][k] * values[k][place.line + j * side];
        }
      }
    }
  }
};

extern "C" __global__ void __launch_bounds__(block_size, 2)
    multiply_lines(Given<MatrixArguments> given) {
  __shared__ Slices slices;
  const Place place(given);
  Results results{};
#pragma unroll 1
  for (int first = 0; first < length; first += side) {
    slices.load(given, place, first);
    __syncthreads();
    slices.add_products(results, place);
    __syncthreads();
  }
  for_each_result(given, place, [&](Real& cell, Offset slot, int i, int j) {
    if constexpr (tiles_along == 1) {
      cell = static_cast<Real>(results[i][j]);
    } else {
      given.held_back[slot] = static_cast<Real>(results[i][j]);
    }
  });
}

/// With the same launch.
extern "C" __global__ void release_lines(Given<MatrixArguments> given) {
  for_each_result(given, Place(given), [&](Real& cell, Offset slot, int /*i*/, int /*j*/) {
    cell = given.held_back[slot];
  });
}

}  // namespace wigner::kernels
