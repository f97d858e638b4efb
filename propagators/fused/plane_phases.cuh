#pragma once

// A spline of two arguments takes 16 scattered loads, which is far more than the transforms of a
// mode cost. So a kick keeps a table, of one of two kinds:
//
// - A phase that is constant in time is stored whole, as (plane, mode, row).
// - Two periodic splines, the surfaces, are summed over their first arguments before each pass, as
//   (x, surface, coefficient along y, row). Neighbouring threads then load neighbouring values.
//   The first few coefficients come again at the end, and a block keeps the weights along y.
//   The rest of the phase takes their values in place of p_x and p_y.
//
// Generated: phase_is_stored, stored_phase(at), has_surfaces, surface_form, and
// surface_arguments(at, results), which gives the array and the two places of each.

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

constexpr int surface_rows = 1 << (surface_form / functions::log_length_along_a % 32);
constexpr int surface_columns = 1 << (surface_form / functions::log_length_along_b);
constexpr int stored_columns = surface_columns + surface_values_in_a_run;

/// One thread for each stored phase, or for two coefficients of a surface.
extern "C" __global__ void tabulate_phases(Given<PassArguments> given) {
  const GridView& grid = given.state.grid;
  // A warp reads a few runs of coefficients, and writes a few runs of rows.
  constexpr int side_by_side = phase_is_stored ? 1 : surface_values_in_a_run / 2;
  [[maybe_unused]] const Offset line = global_index() / side_by_side / complex_rows;
  [[maybe_unused]] const auto row = static_cast<int>(global_index() / side_by_side % complex_rows);
  wait_for_earlier_kernels();
  if constexpr (phase_is_stored) {
    if (line / columns >= plane_count(grid)) return;
    Point at = start_of_row(given, static_cast<int>(line / columns), row);
    at.place(grid, row_axis, static_cast<int>(line % columns));
    given.phases[global_index()] = stored_phase(at);
  } else if constexpr (has_surfaces) {
    const auto first =
        static_cast<int>(line) * surface_values_in_a_run + thread_index() % side_by_side * 2;
    const int part = first / stored_columns;
    if (part / 2 >= grid.points[axis_x]) return;
    Point at(given.time);
    at.place(grid, axis_x, part / 2);
    at.place(grid, column_axis, row);
    double arguments[6];
    surface_arguments(at, arguments);
    const bool is_second = part % 2 == 1;
    const double* const values = functions::array_at(is_second ? arguments[3] : arguments[0]);
    const auto [nearest, weights] =
        functions::basis_weights(surface_form % 4, is_second ? arguments[4] : arguments[1]);
    PreciseComplex sums{};
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const PreciseComplex pair = read_only(reinterpret_cast<const PreciseComplex*>(
          values + Offset{(nearest + i) & (surface_rows - 1)} * surface_columns +
          first % stored_columns % surface_columns));
      sums = {sums.re + weights[i] * pair.re, sums.im + weights[i] * pair.im};
    }
    given.phases[Offset{first} * complex_rows + row] = sums.re;
    given.phases[Offset{first + 1} * complex_rows + row] = sums.im;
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
          functions::basis_weights(surface_form / 4 % 4, arguments[3 * surface + 2]);
      weights[mode][surface][0] = {four[0], four[1]};
      weights[mode][surface][1] = {four[2], four[3]};
      starts[mode][surface] =
          (surface * stored_columns + (nearest & (surface_columns - 1))) * complex_rows;
    }
  }

  /// Returns the stored phase of a mode, and puts the values of any surfaces into `at`.
  __forceinline__ double look_up(const PassArguments& given, int set, int row, int mode,
                                 Point& at) const {
    if constexpr (phase_is_stored)
      return __ldg(given.phases + (Offset{set} * columns + mode) * complex_rows + row);
    if constexpr (has_surfaces) {
      const Offset x = set / given.state.grid.points[axis_y];
      const double* const of_row = given.phases + x * 2 * stored_columns * complex_rows + row;
#pragma unroll
      for (int surface = 0; surface < 2; ++surface) {
        const double* const values = of_row + starts[mode][surface];
        const auto value = [&](Offset j) { return __ldg(values + j * complex_rows); };
        const PreciseComplex low = weights[mode][surface][0];
        const PreciseComplex high = weights[mode][surface][1];
        at.value[axis_p_x + surface] =
            low.re * value(0) + low.im * value(1) + high.re * value(2) + high.im * value(3);
      }
    }
    return 0;
  }
};

}  // namespace wigner::kernels
