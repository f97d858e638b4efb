#pragma once

// A stage of one degree of freedom, for a tile of lines along x or along p_x. They go in pairs of
// neighbours. Stage 0 is the half kick.
//
// Generated: x_radix(j), x_lanes, p_radix(j), p_lanes; stage_count, axis_of(stage), table_of(stage)
// (-1 if its factors are worked out each time), is_brief(stage), phase(stage, at),
// damping(stage, at); table_size.

#include "propagators/fused/arguments.hpp"
#include "propagators/fused/line_sums.cuh"
#include "propagators/fused/long_lines.cuh"

namespace wigner::kernels {

using AlongX = LongLines<x_radix(0), x_radix(1), x_radix(2), x_radix(3), x_lanes>;
using AlongP = LongLines<p_radix(0), p_radix(1), p_radix(2), p_radix(3), p_lanes>;

struct TwoFactors {
  Factor of_line[2];
};

/// All that the factors of a mode of two lines depend on.
struct ModeOfLines {
  double time;
  double wave;
  double nyquist_wave;
  double lines[2];
};

template <int Axis, bool IsForATable>
__forceinline__ TwoFactors factors_at(int stage, ModeOfLines mode) {
  TwoFactors factors{};
#pragma unroll
  for (int line = 0; line < 2; ++line) {
    Point at(mode.time);
    at.value[axes + Axis] = mode.wave;
    at.value[2 * axes + Axis] = mode.nyquist_wave;
    at.value[axis_p_x - Axis] = mode.lines[line];
    factors.of_line[line] = IsForATable
                                ? Factor::of(damping(stage, at), phase(stage, at))
                                : Factor::of(Decay::of(damping(stage, at)), phase(stage, at));
  }
  return factors;
}

/// Ten copies of a long expression would take many seconds to compile.
template <int Axis, bool IsForATable>
__noinline__ TwoFactors factors_by_call(int stage, ModeOfLines mode) {
  return factors_at<Axis, IsForATable>(stage, mode);
}

template <int Axis, class Lines>
struct LinePass {
  static constexpr bool is_along_x = Axis == axis_x;
  static constexpr int length = Lines::length;
  static constexpr int line_count = is_along_x ? AlongP::length : AlongX::length;
  static constexpr int lines_in_a_tile = 2 * Lines::lanes;
  static constexpr int tiles = (line_count + lines_in_a_tile - 1) / lines_in_a_tile;

  /// A table is (tile, visit, lane).
  static constexpr int entries_of_a_tile = Lines::length / 2 * Lines::lanes;
  static_assert(tiles * entries_of_a_tile <= table_size);

  Lines lines;
  LineSums<Lines::lanes> sums;

  static __forceinline__ bool exists(int tile, int lane) {
    return line_count % lines_in_a_tile == 0 || tile * lines_in_a_tile + 2 * lane < line_count;
  }

  /// The first of the pair. A lane beyond the last line works on lane 0 again, and stores nothing.
  static __forceinline__ int line_of(int tile, int lane) {
    return tile * lines_in_a_tile + (exists(tile, lane) ? 2 * lane : 0);
  }

  /// From evaluate(ModeOfLines).
  template <class Evaluate>
  static __forceinline__ TwoFactors factors_of(const GridView& grid, double time, int mode,
                                               bool is_packed, int line, Evaluate evaluate) {
    const auto at_mode = [&](int index) {
      const double* const coordinates = grid.tables[axis_p_x - Axis] + line;
      return evaluate(ModeOfLines{time,
                                  __ldg(grid.tables[axes + Axis] + index),
                                  __ldg(grid.tables[2 * axes + Axis] + index),
                                  {__ldg(coordinates), __ldg(coordinates + 1)}});
    };
    const TwoFactors factors = at_mode(mode);
    if (!is_packed) return factors;
    const TwoFactors last = at_mode(Lines::length / 2);
    return {
        {packed(factors.of_line[0], last.of_line[0]), packed(factors.of_line[1], last.of_line[1])}};
  }

  static __forceinline__ void tabulate(const GridView& grid, int stage, TwoFactors* table,
                                       int entry) {
    using Modes = typename Lines::Modes;
    if (entry >= tiles * entries_of_a_tile) return;
    const int visit = entry % entries_of_a_tile / Lines::lanes;
    table[entry] =
        factors_of(grid, 0, Modes::mode(visit % Modes::items, visit / Modes::items), visit == 0,
                   line_of(entry / entries_of_a_tile, entry % Lines::lanes),
                   [&](ModeOfLines mode) { return factors_by_call<Axis, true>(stage, mode); });
  }

  static constexpr bool has_stages(bool with_tables, bool brief) {
    for (int stage = 0; stage < stage_count; ++stage) {
      if (axis_of(stage) == Axis && (table_of(stage) >= 0) == with_tables &&
          (with_tables || (is_brief(stage) != 0) == brief))
        return true;
    }
    return false;
  }

  /// Calls work(factors(modes, visit, lane)), with code of its own for each way of getting them.
  template <int Stage = 0, class Memory, class Work>
  static __forceinline__ void with_factors(const Memory& memory, int stage, double time, int tile,
                                           Work work) {
    const auto work_out = [&](auto evaluate) {
      work([&](const TwoModes& modes, int /*visit*/, int lane) {
        return factors_of(memory.tables.state.grid, time, modes.mode, modes.is_packed,
                          line_of(tile, lane), evaluate);
      });
    };
    if constexpr (Stage < stage_count) {
      if constexpr (axis_of(Stage) == Axis && table_of(Stage) < 0 && is_brief(Stage) != 0) {
        if (stage == Stage) {
          work_out([](ModeOfLines mode) { return factors_at<Axis, false>(Stage, mode); });
          return;
        }
      }
      with_factors<Stage + 1>(memory, stage, time, tile, work);
    } else if (has_stages(true, false) && (!has_stages(false, false) || table_of(stage) >= 0)) {
      const TwoFactors* const table = static_cast<const TwoFactors*>(memory.tables.factors) +
                                      (table_of(stage) * table_size + tile * entries_of_a_tile);
      work([&](const TwoModes& /*modes*/, int visit, int lane) {
        return table[visit * Lines::lanes + lane];
      });
    } else if constexpr (has_stages(false, false)) {
      work_out([&](ModeOfLines mode) { return factors_by_call<Axis, false>(stage, mode); });
    }
  }

  /// `memory` says where the cells and the tables are. Between two tiles no barrier is needed.
  template <class Memory>
  __forceinline__ void change_tile(const Memory& memory, int stage, const StageOrder& order,
                                   int tile) {
    const Complex* const twiddles = memory.twiddles(is_along_x ? 0 : 1);
    lines.begin(twiddles, [&](int lane, int point) {
      return memory.template load<Axis>(line_of(tile, lane), point);
    });

    const bool records = !is_along_x && order.plane_sums != nullptr;
    RunningSums running;
    with_factors(memory, stage, order.time, tile, [&](auto factors_for) {
      lines.change([&](TwoModes& modes, int lane, int visit) {
        const TwoFactors factors = factors_for(modes, visit, lane);
        const auto multiply = [&] {
          modes.of_line[0] = times(modes.of_line[0], factors.of_line[0], modes.is_packed);
          modes.of_line[1] = times(modes.of_line[1], factors.of_line[1], modes.is_packed);
        };
        if (is_along_x || order.close) multiply();
        if (records)
          running.observe(modes, memory.spectra() + visit, Lines::length, order.record_is_full);
        if (!is_along_x && order.open) multiply();
      });
    });
    if (records) sums.gather(running, order.record_is_full);

    lines.end(twiddles, [&](int lane, int point, Complex value) {
      if (exists(tile, lane)) memory.template store<Axis>(line_of(tile, lane), point, value);
    });
    if (records) {
      sums.record(order.plane_sums, order.record_is_full, tile * lines_in_a_tile, line_count,
                  Lines::length);
    }
  }
};

using Drift = LinePass<axis_x, AlongX>;
using Kick = LinePass<axis_p_x, AlongP>;

/// One thread for each entry of a table.
extern "C" __global__ void tabulate_factors(Given<StageArguments> given) {
  const auto entry = static_cast<int>(global_index());
  TwoFactors* const table =
      static_cast<TwoFactors*>(given.tables.factors) + table_of(given.stage) * table_size;
  if (axis_of(given.stage) == axis_x) {
    if constexpr (Drift::has_stages(true, false))
      Drift::tabulate(given.tables.state.grid, given.stage, table, entry);
  } else if constexpr (Kick::has_stages(true, false)) {
    Kick::tabulate(given.tables.state.grid, given.stage, table, entry);
  }
}

}  // namespace wigner::kernels
