#pragma once

// A spline of two arguments takes 16 scattered loads, which is far more than the transforms of a
// mode cost. So a kick keeps a table, of one of two kinds:
//
// - A phase that is constant in time is stored whole, as (plane, mode, row).
// - Two periodic splines, the surfaces, are summed over their first arguments before each pass, as
//   (x, surface, coefficient along y, row). Neighbouring threads then load neighbouring values.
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

/// One thread for each stored phase, or for a few coefficients of a surface.
extern "C" __global__ void tabulate_phases(Given<PassArguments> given) {
  const GridView& grid = given.state.grid;
  [[maybe_unused]] const Offset line = global_index() / complex_rows;
  [[maybe_unused]] const auto row = static_cast<int>(global_index() % complex_rows);
  if constexpr (phase_is_stored) {
    if (line / columns >= plane_count(grid)) return;
    Point at = start_of_row(given, static_cast<int>(line / columns), row);
    at.place(grid, row_axis, static_cast<int>(line % columns));
    given.phases[global_index()] = stored_phase(at);
  } else if constexpr (has_surfaces) {
    const Offset first = line * surface_values_of_a_thread;
    const auto part = static_cast<int>(first / surface_columns);
    if (part / 2 >= grid.points[axis_x]) return;
    double arguments[6];
    surface_arguments(start_of_row(given, part / 2 * grid.points[axis_y], row), arguments);
    const bool is_second = part % 2 == 1;
    const double* const values = functions::array_at(is_second ? arguments[3] : arguments[0]);
    const auto [nearest, weights] =
        functions::basis_weights(surface_form % 4, is_second ? arguments[4] : arguments[1]);
#pragma unroll
    for (int j = 0; j < surface_values_of_a_thread; j += 2) {
      PreciseComplex sums{};
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        const PreciseComplex pair = read_only(reinterpret_cast<const PreciseComplex*>(
            values + Offset{(nearest + i) & (surface_rows - 1)} * surface_columns +
            first % surface_columns + j));
        sums = {sums.re + weights[i] * pair.re, sums.im + weights[i] * pair.im};
      }
      given.phases[(first + j) * complex_rows + row] = sums.re;
      given.phases[(first + j + 1) * complex_rows + row] = sums.im;
    }
  }
}

/// Returns the stored phase of a mode, and puts the values of any surfaces into `at`.
__forceinline__ double look_up_phase(const PassArguments& given, int set, int row, int mode,
                                     Point& at) {
  if constexpr (phase_is_stored)
    return __ldg(given.phases + (Offset{set} * columns + mode) * complex_rows + row);
  if constexpr (has_surfaces) {
    double arguments[6];
    surface_arguments(at, arguments);
    const Offset x = set / given.state.grid.points[axis_y];
#pragma unroll
    for (int surface = 0; surface < 2; ++surface) {
      const double* const values =
          given.phases + (2 * x + surface) * surface_columns * complex_rows + row;
      const auto [nearest, weights] =
          functions::basis_weights(surface_form / 4 % 4, arguments[3 * surface + 2]);
      double sum = 0;
#pragma unroll
      for (int j = 0; j < 4; ++j) {
        const int place = ((nearest + j) & (surface_columns - 1)) * complex_rows;
        sum += weights[j] * __ldg(values + place);
      }
      at.value[axis_p_x + surface] = sum;
    }
  }
  return 0;
}

}  // namespace wigner::kernels
