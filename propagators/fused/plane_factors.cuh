#pragma once

// The factors h = exp(i phase - damping) for the modes of a plane.
//
// Each block tabulates the terms that depend on only one of the two wave numbers. What is left is
// worked out mode by mode. If nothing is left, as in classical dynamics, h is the product of two
// tabulated factors, and takes no sine. Where a damping that does not separate would then cost more
// than the transforms, its exp(-damping) is stored for the whole state, as (set of planes, mode,
// row).
//
// Generated: row_stride, factor_separates, phase_of_row(at), phase_along_row(at),
// damping_separates, damping_of_row(at), damping_along_row(at), damping_is_stored,
// stored_damping(at), and coupled(at, results) for the rest of the phase and for a damping that is
// neither.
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

struct alignas(2 * sizeof(double)) PhaseAndDecay {
  double phase;
  Decay decay;
};

/// The part of h that depends on one wave number.
__forceinline__ auto partial_factor(double damping, double phase) {
  if constexpr (factor_separates) {
    return Factor::of(damping, phase);
  } else {
    return PhaseAndDecay{phase, Decay::of(damping)};
  }
}
using PartialFactor = decltype(partial_factor(0, 0));

/// What a block keeps in shared memory.
struct PlaneFactors {
  PartialFactor of_row[half_rows + 1];
  PartialFactor along_row[columns];
  Decay packed_decays[2];
  SurfaceStencils stencils;
  /// For each side, along the row and then of each row.
  Factor sides[2][acts_before_closing || acts_after_opening ? columns + half_rows + 1 : 1];

  /// By the whole block, with a barrier to follow.
  __forceinline__ void tabulate(const PassArguments& given, int set) {
    Point at = start_of_row(given, set, 0);
    for (int entry = thread_index(); entry <= half_rows + columns; entry += threads) {
      if (entry < columns) {
        at.place(given.state.grid, row_axis, entry);
        along_row[entry] = partial_factor(damping_along_row(at), phase_along_row(at));
        stencils.tabulate(at, entry);
      } else {
        const int k = entry - columns;
        at.place(given.state.grid, column_axis, k);
        const double damping = damping_of_row(at);
        of_row[k] = partial_factor(is_packed(k) ? 0 : damping, phase_of_row(at));
        if (packs_rows && k % half_rows == 0) packed_decays[k / half_rows] = Decay::of(damping);
      }
      if constexpr (acts_before_closing || acts_after_opening) tabulate_sides(at, entry);
    }
  }

  __forceinline__ void tabulate_sides(const Point& at, int entry) {
    double parts[8];
    parts_of_sides(at, parts);
    const bool is_along = entry < columns;
    sides[0][entry] = Factor::of(is_along ? parts[1] : parts[0], is_along ? parts[3] : parts[2]);
    sides[1][entry] = Factor::of(is_along ? parts[5] : parts[4], is_along ? parts[7] : parts[6]);
  }

  /// The two rows in a packed row have one phase but not one damping, so they take their own part
  /// of it while they are apart.
  [[nodiscard]] __forceinline__ PackedDecays of_packed_row(bool applies) const {
    return packs_rows && applies ? PackedDecays{packed_decays[0], packed_decays[1]}
                                 : PackedDecays{};
  }

  template <class... Unused>
  [[nodiscard]] static __forceinline__ Factor factor_of(Factor own, Factor along,
                                                        const Unused&... /*place*/) {
    return own * along;
  }

  [[nodiscard]] static __forceinline__ Factor factor_of(PhaseAndDecay own, PhaseAndDecay along,
                                                        const PassArguments& given, int set,
                                                        int row, int mode, Point& at,
                                                        double from_surfaces) {
    at.place(given.state.grid, row_axis, mode);
    double rest[2];
    coupled(at, rest);
    Decay decay = damping_separates ? own.decay * along.decay : Decay::of(rest[1]);
    [[maybe_unused]] const Real* const stored =
        static_cast<const Real*>(given.factors) + Offset{set} * columns * interleaved_rows + row;
    if (damping_is_stored) decay = {__ldg(stored + Offset{mode} * interleaved_rows)};
    double phase = has_surfaces ? from_surfaces : rest[0];
    if constexpr (phase_is_stored)
      phase = __ldg(given.phases + (Offset{set} * columns + mode) * complex_rows + row);
    return Factor::of(decay, own.phase + along.phase + phase);
  }

  /// The second round of one group of a row, there and back. Between, it multiplies by h to close a
  /// step, calls observe(value, mode), and multiplies by h to open the next.
  template <class Slot, class Observe>
  __forceinline__ void multiply(const PassArguments& given, int set, int row, int group, Slot slot,
                                Observe observe, bool holds_modes = false) const {
    Point at = start_of_row(given, set, row);
    const int k = row / row_stride;
    const PartialFactor own = of_row[k];
    // Before the modes fill the registers, many of these loads can be in flight at once.
    double from_surfaces[Row::sequences]{};
    if constexpr (has_surfaces) {
#pragma unroll
      for (int j = 0; j < Row::sequences; ++j)
        from_surfaces[j] = stencils.phase_of(given, set, row, Row::mode(group, j), at);
    }
    int done = 0;  // Unlike an index from the mode, this is known when it is compiled.
    Row::change_modes(
        group, slot,
        [&](Complex value, int mode) {
          const Factor factor =
              factor_of(own, along_row[mode], given, set, row, mode, at, from_surfaces[done++]);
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
