#pragma once

// The factors h = exp(i phase - damping) for the modes of a plane.
//
// Each block tabulates the terms that depend on only one of the two wave numbers. What is left is
// worked out mode by mode. Where a damping that does not separate would then cost more than the
// transforms, its exp(-damping) is stored for the whole state, as (set of planes, mode, row).
//
// Generated: row_stride, phase_of_row(at), phase_along_row(at), damping_separates,
// damping_of_row(at), damping_along_row(at), damping_is_stored, stored_damping(at), and
// coupled(at, results) for the rest of the phase and for a damping that is neither.
//
// A kick may also carry out a stage before it closes, and one after it opens, if their factors
// separate: acts_before_closing, acts_after_opening, and parts_of_sides(at, results), which gives
// for each the damping and then the phase, of the row and then along it.

#include "propagators/fused/plane_phases.cuh"

namespace wigner::kernels {

/// One thread for each stored decay.
extern "C" __global__ void tabulate_factors(Given<PassArguments> given) {
  if constexpr (!damping_is_stored) return;
  const Offset entry = global_index();
  const Offset line = entry / interleaved_rows;
  if (line / columns >= (row_axis == axis_p_y ? plane_count(given.state.grid) : 1)) return;
  Point at = start_of_row(given, static_cast<int>(line / columns),
                          static_cast<int>(entry % interleaved_rows));
  at.place(given.state.grid, row_axis, static_cast<int>(line % columns));
  static_cast<Decay*>(given.factors)[entry] = Decay::of(stored_damping(at));
}

/// The part of h that depends on one wave number.
struct alignas(2 * sizeof(double)) PartialFactor {
  double phase;
  Decay decay;
};

/// What a block keeps in shared memory.
struct PlaneFactors {
  PartialFactor of_row[half_rows + 1];
  PartialFactor along_row[columns];
  SurfaceStencils stencils;
  /// For each side, along the row and then of each row.
  Factor sides[2][acts_before_closing || acts_after_opening ? columns + half_rows + 1 : 1];

  /// By the whole block, with a barrier to follow.
  __forceinline__ void tabulate(const PassArguments& given, int set) {
    Point at = start_of_row(given, set, 0);
    for (int entry = thread_index(); entry <= half_rows + columns; entry += threads) {
      if (entry < columns) {
        at.place(given.state.grid, row_axis, entry);
        along_row[entry] = {phase_along_row(at), Decay::of(damping_along_row(at))};
        stencils.tabulate(at, entry);
      } else {
        at.place(given.state.grid, column_axis, entry - columns);
        of_row[entry - columns] = {phase_of_row(at), Decay::of(damping_of_row(at))};
      }
      if constexpr (acts_before_closing || acts_after_opening) {
        double parts[8];
        parts_of_sides(at, parts);
        const bool is_along = entry < columns;
        sides[0][entry] =
            Factor::of(is_along ? parts[1] : parts[0], is_along ? parts[3] : parts[2]);
        sides[1][entry] =
            Factor::of(is_along ? parts[5] : parts[4], is_along ? parts[7] : parts[6]);
      }
    }
  }

  /// The two rows in a packed row have one phase but not one damping, so they take their own part
  /// of it while they are apart.
  [[nodiscard]] __forceinline__ PackedDecays of_packed_row(bool applies) const {
    return packs_rows && applies ? PackedDecays{of_row[0].decay, of_row[half_rows].decay}
                                 : PackedDecays{};
  }

  /// The second round of one group of a row, there and back. Between, it multiplies by h to close a
  /// step, calls observe(value, mode), and multiplies by h to open the next.
  template <class Slot, class Observe>
  __forceinline__ void multiply(const PassArguments& given, int set, int row, int group, Slot slot,
                                Observe observe, bool holds_modes = false) const {
    Point at = start_of_row(given, set, row);
    const int k = row / row_stride;
    const PartialFactor own{of_row[k].phase, is_packed(k) ? Decay::none() : of_row[k].decay};
    const Real* const stored =
        static_cast<const Real*>(given.factors) + Offset{set} * columns * interleaved_rows + row;
    Row::change_modes(
        group, slot,
        [&](Complex value, int mode) {
          at.place(given.state.grid, row_axis, mode);
          const PartialFactor along = along_row[mode];
          const double looked_up = stencils.look_up(given, set, row, mode, at);
          double rest[2];
          coupled(at, rest);
          Decay decay = damping_separates ? own.decay * along.decay : Decay::of(rest[1]);
          if (damping_is_stored) decay = {__ldg(stored + Offset{mode} * interleaved_rows)};
          const Factor factor =
              Factor::of(decay, own.phase + along.phase + (phase_is_stored ? looked_up : rest[0]));
          if (acts_before_closing && given.close)
            value = value * sides[0][mode] * sides[0][columns + k];
          if (given.close) value = value * factor;
          observe(value, mode);
          if (acts_after_opening && given.open)
            value = value * sides[1][mode] * sides[1][columns + k];
          return given.open ? value * factor : value;
        },
        holds_modes);
  }
};

}  // namespace wigner::kernels
