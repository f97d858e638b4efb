#include <algorithm>

#include "core/parallel.hpp"
#include "propagators/cpu/multiplier.hpp"

namespace wigner::cpu {
namespace {

/// The sums for this many lines stay in registers.
constexpr Index lines_in_a_tile = 16;
using Strip = std::array<double, lines_in_a_tile>;

Strip weighted_sum(const double* weights, const std::vector<Strip>& strips) {
  Strip sums{};
  for (const Strip& strip : strips) {
    const double weight = *weights++;
#pragma omp simd
    for (Index line = 0; line < lines_in_a_tile; ++line) sums[line] += weight * strip[line];
  }
  return sums;
}

}  // namespace

template <class Real>
void multiply_lines(std::span<const double> matrix, Axis along, const GridIndex& extents,
                    const Real* source, Real* result) {
  const Index length = extents[along];
  const Index result_length = std::ssize(matrix) / length;
  const Index lines = volume(extents) / length;
  Index stride = 1;
  for (const Axis axis : all_axes) stride *= axis > along ? extents[axis] : 1;

  auto tiles = for_each_thread([&] { return std::vector<Strip>(length); });
  const Index tile_count = (lines + lines_in_a_tile - 1) / lines_in_a_tile;
  parallel_for(tile_count, tiles, [&](Index number, std::vector<Strip>& tile) {
    const Index width = std::min(lines_in_a_tile, lines - number * lines_in_a_tile);
    std::array<const Real*, lines_in_a_tile> sources{};
    std::array<Real*, lines_in_a_tile> results{};
    for (Index i = 0; i < width; ++i) {
      const Index line = number * lines_in_a_tile + i;
      sources[i] = source + line / stride * stride * length + line % stride;
      results[i] = result + line / stride * stride * result_length + line % stride;
    }
    for (Index point = 0; point < length; ++point) {
      for (Index i = 0; i < width; ++i) tile[point][i] = sources[i][point * stride];
    }
    for (Index point = 0; point < result_length; ++point) {
      const Strip sums = weighted_sum(&matrix[point * length], tile);
      for (Index i = 0; i < width; ++i) results[i][point * stride] = static_cast<Real>(sums[i]);
    }
  });
}

template void multiply_lines(std::span<const double>, Axis, const GridIndex&, const double*,
                             double*);
template void multiply_lines(std::span<const double>, Axis, const GridIndex&, const float*, float*);

}  // namespace wigner::cpu
