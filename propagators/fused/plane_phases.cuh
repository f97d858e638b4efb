#pragma once

// A spline of two arguments takes 16 scattered loads, which is far more than the transforms of a
// mode cost. So a kick keeps a table, of one of two kinds:
//
// - A phase that is constant in time is stored whole, as (plane, mode, row).
// - Two periodic splines, the surfaces, are summed over their first arguments before each pass, as
//   (x, surface, coefficient along y, row). Neighbouring threads then load neighbouring values.
//   The table has only the coefficients that are read. If that is all, the first few come again
//   at the end. A block keeps the weights along y. The rest of the phase takes their values in
//   place of p_x and p_y.
//
// Generated: phase_is_stored, stored_phase(at), has_surfaces, surface_form,
// surface_arguments(at, results), which gives the array and the two places of each, and
// stored_columns(which, at), which gives the first stored coefficient and their count.

#include "propagators/fused/arguments.hpp"
#include "propagators/fused/row.cuh"

namespace wigner::kernels {

/// The complex rows of the planes that lie interleaved in memory: one plane of momenta, or all the
/// planes of positions.
constexpr int interleaved_rows = complex_rows * row_stride;

/// Places all that is the same along one of `interleaved_rows`, in the set of planes `set`.
__forceinline__ Point start_of_row(const PassArguments& given, int set, int row) {
  Point at(given.time);
  if constexpr (row_axis == axis_p_y) {
    at.place_in_plane(given.state.grid, axis_x, set);
  } else {
    at.place_in_plane(given.state.grid, axis_p_x, row % row_stride);
  }
  at.place(given.state.grid, column_axis, row / row_stride);
  return at;
}

constexpr int surface_columns = functions::columns_in(surface_form);
constexpr int surface_order_along_y = surface_form / 4 % 4;

__forceinline__ int first_stored_column() { return static_cast<int>(stored_columns(0, Point(0))); }
__forceinline__ int stored_column_count() { return static_cast<int>(stored_columns(1, Point(0))); }

/// Two neighbouring coefficients along y, summed over the first argument.
__forceinline__ PreciseComplex sum_along_x(double address, double place, int column) {
  const functions::SplineSection section(address, surface_form, place);
  PreciseComplex sums{};
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const double weight = section.along_a.weights[i];
    const PreciseComplex pair = read_only(
        reinterpret_cast<const PreciseComplex*>(section.values + section.starts[i] + column));
    sums = {sums.re + weight * pair.re, sums.im + weight * pair.im};
  }
  return sums;
}

/// A warp reads a few runs of coefficients, and writes a few runs of rows. A block goes through a
/// few values of x, whose stencils overlap, so that it finds most of them in the L1 cache.
__forceinline__ void tabulate_surfaces(const PassArguments& given) {
  constexpr int side_by_side = surface_values_in_a_run / 2;
  const GridView& grid = given.state.grid;
  const int count = stored_column_count();
  const auto line = static_cast<int>(global_index() / side_by_side / complex_rows);
  const auto row = static_cast<int>(global_index() / side_by_side % complex_rows);
  const int runs = count / surface_values_in_a_run;
  const int stored = line % runs * surface_values_in_a_run + thread_index() % side_by_side * 2;
  const int column = functions::wrapped(first_stored_column() + stored, surface_columns);
  Point at(given.time);
  at.place(grid, column_axis, row);
  wait_for_earlier_kernels();
#pragma unroll 1
  for (int turn = 0; turn < points_of_x_for_a_thread; ++turn) {
    const int x = line / runs * points_of_x_for_a_thread + turn;
    if (x >= grid.points[axis_x]) return;
    at.place(grid, axis_x, x);
    double arguments[6];
    surface_arguments(at, arguments);
    const PreciseComplex sums[2] = {sum_along_x(arguments[0], arguments[1], column),
                                    sum_along_x(arguments[3], arguments[4], column)};
#pragma unroll
    for (int surface = 0; surface < 2; ++surface) {
      double* const entry =
          given.phases + ((2 * Offset{x} + surface) * count + stored) * complex_rows + row;
      entry[0] = sums[surface].re;
      entry[complex_rows] = sums[surface].im;
    }
  }
}

/// One thread for each stored phase, or for two coefficients of the surfaces at a few x.
extern "C" __global__ void tabulate_phases(Given<PassArguments> given) {
  if constexpr (has_surfaces) tabulate_surfaces(given);
  if constexpr (phase_is_stored) {
    const GridView& grid = given.state.grid;
    const Offset line = global_index() / complex_rows;
    if (line / columns >= plane_count(grid)) return;
    Point at = start_of_row(given, static_cast<int>(line / columns),
                            static_cast<int>(global_index() % complex_rows));
    at.place(grid, row_axis, static_cast<int>(line % columns));
    given.phases[global_index()] = stored_phase(at);
  }
}

/// What a block keeps in shared memory, for each mode of a row and each surface.
struct SurfaceStencils {
  static constexpr int count = has_surfaces ? columns : 1;
  PreciseComplex weights[count][2][2];
  int starts[count][2];  ///< In the table of one x.

  __forceinline__ void tabulate(const Point& at, int mode) {
    if constexpr (!has_surfaces) return;
    double arguments[6];
    surface_arguments(at, arguments);
#pragma unroll
    for (int surface = 0; surface < 2; ++surface) {
      const auto [nearest, four] =
          functions::basis_weights(surface_order_along_y, arguments[3 * surface + 2]);
      weights[mode][surface][0] = {four[0], four[1]};
      weights[mode][surface][1] = {four[2], four[3]};
      const int stored = functions::wrapped(nearest - first_stored_column(), surface_columns);
      starts[mode][surface] = (surface * stored_column_count() + stored) * complex_rows;
    }
  }

  /// All of the phase of a mode that depends on both its wave numbers.
  [[nodiscard]] __forceinline__ double phase_of(const PassArguments& given, int set, int row,
                                                int mode, Point at) const {
    at.place(given.state.grid, row_axis, mode);
    const Offset x = set / given.state.grid.points[axis_y];
    const double* const of_row = given.phases + x * 2 * stored_column_count() * complex_rows + row;
#pragma unroll
    for (int surface = 0; surface < 2; ++surface) {
      const double* const values = of_row + starts[mode][surface];
      const auto value = [&](Offset j) { return __ldg(values + j * complex_rows); };
      const PreciseComplex low = weights[mode][surface][0];
      const PreciseComplex high = weights[mode][surface][1];
      at.value[axis_p_x + surface] =
          low.re * value(0) + low.im * value(1) + high.re * value(2) + high.im * value(3);
    }
    double rest[2];
    coupled(at, rest);
    return rest[0];
  }
};

}  // namespace wigner::kernels
