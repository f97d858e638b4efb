#pragma once

// The factors h = exp(i phase - damping) for the modes of a plane.
//
// The phase is worked out mode by mode. A damping that separates comes from two small tables, which
// each block works out. Any other would cost more than the transforms, so exp(-damping) is stored
// for every mode of the state, as (plane, mode of a row, row, cell between the points of a row).
//
// Generated: row_stride, phase(at), damping_separates, damping_of_row(at), damping_along_row(at),
// coupled_damping(at).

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

/// One thread for each stored decay.
extern "C" __global__ void tabulate_factors(Given<PassArguments> given) {
  if constexpr (damping_separates) return;
  const Offset entry = global_index();
  const Offset line = entry / interleaved_rows;
  if (line / columns >= (row_axis == axis_p_y ? plane_count(given.state.grid) : 1)) return;
  Point at = start_of_row(given, static_cast<int>(line / columns),
                          static_cast<int>(entry % interleaved_rows));
  at.place(given.state.grid, row_axis, static_cast<int>(line % columns));
  static_cast<Real*>(given.factors)[entry] = static_cast<Real>(exp(-coupled_damping(at)));
}

/// The two factors of an exp(-damping) that separates.
struct Decays {
  Real of_row[half_rows + 1];
  Real along_row[columns];

  /// By the whole block, with a barrier to follow.
  __forceinline__ void tabulate(const PassArguments& given, int set) {
    if constexpr (!damping_separates) return;
    Point at = start_of_row(given, set, 0);
    for (int entry = thread_index(); entry <= half_rows + columns; entry += threads) {
      if (entry < columns) {
        at.place(given.state.grid, row_axis, entry);
        along_row[entry] = static_cast<Real>(exp(-damping_along_row(at)));
      } else {
        at.place(given.state.grid, column_axis, entry - columns);
        of_row[entry - columns] = static_cast<Real>(exp(-damping_of_row(at)));
      }
    }
  }

  /// The two rows in a packed row have one phase but not one damping, so they take their own part
  /// of it while they are apart.
  [[nodiscard]] __forceinline__ PackedFactors of_packed_row(bool applies) const {
    return packs_rows && applies ? PackedFactors{of_row[0], of_row[half_rows]} : PackedFactors{};
  }
};

/// The narrow round of one group of a row, there and back. Between, it multiplies by h to close a
/// step, calls look(value, mode), and multiplies by h to open the next.
template <class Slot, class Look>
__forceinline__ void multiply_group(const PassArguments& given, const Decays& decays, int set,
                                    int row, int group, Slot slot, Look look) {
  Point at = start_of_row(given, set, row);
  const int k = row / row_stride;
  const Real of_row = !damping_separates || is_packed(k) ? 1 : decays.of_row[k];
  Row::change_modes(group, slot, [&](Complex value, int mode) {
    at.place(given.state.grid, row_axis, mode);
    const Offset entry = (Offset{set} * columns + mode) * interleaved_rows + row;
    const Real decay = damping_separates ? of_row * decays.along_row[mode]
                                         : __ldg(static_cast<const Real*>(given.factors) + entry);
    const Complex factor = polar(decay, phase(at));
    if (given.close) value = value * factor;
    look(value, mode);
    return given.open ? value * factor : value;
  });
}

}  // namespace wigner::kernels
