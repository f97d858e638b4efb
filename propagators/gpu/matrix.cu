// Each line along one axis, times a dense matrix. A block works out `tile_points` points of the
// results for a few lines, and keeps them in registers while it sweeps along those lines.
//
// If that is all the points, it has read its lines whole by then, and overwrites them. Otherwise
// other blocks still need them, so the results are held back until `release_lines`.
//
// Generated: line_count, length, stride (between the points of a line), tile_points, tiles_along,
// slice_points, slices.

#include "generated.cuh"
#include "propagators/gpu/patch.cuh"

namespace wigner::kernels {

constexpr int tile_lines = lines_in_a_matrix_tile;
constexpr bool contiguous = stride == 1;

/// The warps form a rectangle, and each takes every so many patches of the tile.
constexpr int warps_along = 4;
constexpr int warps_across = block_size / warp_size / warps_along;
constexpr int patches_along = (tile_points / patch_points + warps_along - 1) / warps_along;
constexpr int patches_across = tile_lines / patch_lines / warps_across;

/// Calls visit(i, j, first point, first line) for each of this warp's patches, within the tile.
template <class Visit>
__forceinline__ void for_each_patch(Visit visit) {
  const int warp = thread_index() / warp_size;
#pragma unroll
  for (int i = 0; i < patches_along; ++i) {
    const int point = (warp % warps_along + i * warps_along) * patch_points;
    if (tile_points % (warps_along * patch_points) != 0 && point >= tile_points) continue;
#pragma unroll
    for (int j = 0; j < patches_across; ++j) {
      visit(i, j, point, (warp / warps_along * patches_across + j) * patch_lines);
    }
  }
}

__forceinline__ int first_point_of_tile() { return block_index() % tiles_along * tile_points; }

/// Calls visit(cell), unless the place lies in the padding beyond the last line or the last point.
template <class Visit>
__forceinline__ void with_cell(const MatrixArguments& given, int line_of_tile, int point,
                               Visit visit) {
  constexpr bool has_padding = line_count % tile_lines != 0 || slices * slice_points > length ||
                               tiles_along * tile_points > length;
  const Offset first = (given.first_tile_row + block_index() / tiles_along) * tile_lines;
  if (has_padding && (first + line_of_tile >= line_count || point >= length)) return;
  const auto start_of = [](unsigned long long line) {
    return line / stride * stride * length + line % stride;
  };
  Real* cells = given.state;
  if constexpr (contiguous || stride % tile_lines == 0) {  // The tile's lines are evenly spaced.
    cells += start_of(first) + line_of_tile * (contiguous ? length : 1);
  } else {
    cells += start_of(first + line_of_tile);
  }
  visit(cells[Offset{point} * stride]);
}

/// Calls visit(cell of the state, slot where it is held back, i, j, entry of the patch) for each of
/// a thread's results.
template <class Visit>
__forceinline__ void for_each_result(const MatrixArguments& given, Visit visit) {
  for_each_patch([&](int i, int j, int first_point, int first_line) {
    for_each_entry([&](int entry, int point, int line) {
      point += first_point;
      line += first_line;
      const Offset slot = (block_index() * Offset{tile_points} + point) * tile_lines + line;
      with_cell(given, line, first_point_of_tile() + point,
                [&](Real& cell) { visit(cell, slot, i, j, entry); });
    });
  });
}

/// `slice_points` points of the tile's lines, in the order of memory.
struct Slice {
  static constexpr int width = contiguous ? slice_points : tile_lines;

  /// With this pitch, the four rows that half a warp reads lie in different banks.
  double values[slice_points * tile_lines / width][width + 4];

  __forceinline__ double& at(int point, int column) {
    return contiguous ? values[column][point] : values[point][column];
  }

  __forceinline__ void load(const MatrixArguments& given, int first_point) {
#pragma unroll
    for (int first = 0; first < slice_points * tile_lines; first += block_size) {
      // Written so that the compiler sees which of the two a thread keeps.
      const int fast = (first % width + thread_index()) % width;
      const int slow = first / width + (first % width + thread_index()) / width;
      const int point = contiguous ? fast : slow;
      const int line = contiguous ? slow : fast;
      double value = 0;
      with_cell(given, line, first_point + point, [&](Real cell) { value = cell; });
      at(point, (line & ~7) | (line & 3) << 1 | (line >> 2 & 1)) = value;
    }
  }
};

extern "C" __global__ void __launch_bounds__(block_size, 2)
    multiply_lines(Given<MatrixArguments> given) {
  __shared__ Slice slice;
  Patch results[patches_along][patches_across]{};
  constexpr Offset strip_size = Offset{tiles_along} * tile_points * strip;
  const double* entries = given.matrix + first_point_of_tile() * strip;
#pragma unroll 1
  for (int first = 0; first < slices * slice_points; first += slice_points) {
    slice.load(given, first);
    __syncthreads();
#pragma unroll 4
    for (int along = 0; along < slice_points; along += strip, entries += strip_size) {
      for_each_patch([&](int i, int j, int point, int line) {
        add_product(results[i][j], Strip([&](int row, int half, int k) {
                      return __ldg(entries + (point + row + 8 * half) * strip + k);
                    }),
                    [&](int k, int column) { return slice.at(along + k, line + column); });
      });
    }
    __syncthreads();
  }
  for_each_result(given, [&](Real& cell, Offset slot, int i, int j, int entry) {
    Real& destination = tiles_along == 1 ? cell : given.held_back[slot];
    destination = static_cast<Real>(results[i][j][entry]);
  });
}

/// With the same launch.
extern "C" __global__ void release_lines(Given<MatrixArguments> given) {
  for_each_result(given, [&](Real& cell, Offset slot, int /*i*/, int /*j*/, int /*entry*/) {
    cell = given.held_back[slot];
  });
}

}  // namespace wigner::kernels
