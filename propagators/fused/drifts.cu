// The drifts along x and along y, with one pass over the memory of the card.
//
// Two cells that are neighbours on p_y are the parts of a complex value, and a block takes `lanes`
// such pairs from each point of one line. The blocks go slab by slab, where a slab is all of x and
// y for these lanes. Those along y follow `lag` slabs behind, and find their lines in the L2 cache.
//
// For a mean field, the blocks along y also sum their lanes at each point: a part of the density.
//
// The factors of a drift are those of up to two parts, one for each momentum.
//
// Generated: x_groups, x_sequences, x_twiddles, and the same for y; p_x_points, p_y_points;
// has_part(j), phase(j, at) and damping(j, at), for j = 2 (position) + (momentum); lanes, lag,
// resident_blocks, shared_bytes, sums_density.

#include "propagators/fused/arguments.hpp"
#include "propagators/fused/line.cuh"
#include "propagators/fused/real_modes.cuh"

namespace wigner::kernels {

using AlongX = Line<x_groups, x_sequences, x_twiddles>;
using AlongY = Line<y_groups, y_sequences, y_twiddles>;

constexpr int pairs = p_x_points * p_y_points / 2;
constexpr int slabs = (pairs + lanes - 1) / lanes;

// The table of a part is (mode, momentum), with the packed factors of real_modes.cuh as a last row.
constexpr int table_rows = (AlongX::length > AlongY::length ? AlongX::length : AlongY::length) + 1;
constexpr int table_columns = p_x_points > p_y_points ? p_x_points : p_y_points;
constexpr int table_size = table_rows * table_columns;

/// For each slab, the blocks that have ended along x, and then those that have along y.
__forceinline__ unsigned* counters(const PassArguments& given) {
  return reinterpret_cast<unsigned*>(static_cast<Factor*>(given.factors) + 4 * table_size);
}

/// One thread for each entry of the tables.
extern "C" __global__ void tabulate_factors(Given<PassArguments> given) {
  const auto entry = static_cast<int>(global_index());
  if (entry < slabs) counters(given)[entry] = 0;
  const int part = entry / table_size;
  const int mode = entry % table_size / table_columns;
  const int column = entry % table_columns;
  const int length = part < 2 ? AlongX::length : AlongY::length;
  if (part >= 4 || mode > length || column >= (part % 2 == 0 ? p_x_points : p_y_points)) return;
  const auto factor_at = [&](int index) {
    Point at(given.time);
    at.place(given.state.grid, axis_x, part < 2 ? index : 0);
    at.place(given.state.grid, axis_y, part < 2 ? 0 : index);
    at.place(given.state.grid, axis_p_x, part % 2 == 0 ? column : 0);
    at.place(given.state.grid, axis_p_y, part % 2 == 0 ? 0 : column);
    return Factor::of(damping(part, at), phase(part, at));
  };
  static_cast<Factor*>(given.factors)[entry] =
      mode < length ? factor_at(mode) : packed(factor_at(0), factor_at(length / 2));
}

/// The second round there and back, for this pair of the momentum plane.
template <class Line, int Axis, class Slot>
__forceinline__ void multiply(const PassArguments& given, int pair, int item, Slot slot) {
  const Factor* const tables = static_cast<const Factor*>(given.factors) + 2 * Axis * table_size;
  const Factor* const of_p_x = tables + 2 * pair / p_y_points;
  const Factor* const of_p_y = tables + table_size + 2 * pair % p_y_points;
  if constexpr (has_part(2 * Axis + 1) == 0) {
    Line::change_modes(item, slot, [&](Complex value, int mode) {
      return times_constant(value * of_p_x[mode * table_columns], 1.0 / Line::length);
    });
  } else {
    RealModes<Line::groups, Line::sequences>::change(item, slot, [&](TwoModes& modes, int /*j*/) {
      const int row = (modes.is_packed ? Line::length : modes.mode) * table_columns;
#pragma unroll
      for (int which = 0; which < 2; ++which) {
        Complex& value = modes.of_line[which];
        value = times(value, of_p_y[row + which], modes.is_packed);
        if (has_part(2 * Axis) != 0) value = times(value, of_p_x[row], modes.is_packed);
      }
    });
  }
}

/// Either part of a slot, so that neighbouring lanes reach all banks.
__forceinline__ Real& sum_in(Complex& slot, int lane) {
  constexpr int slots_across_banks = 128 / sizeof(Complex);
  return reinterpret_cast<Real*>(&slot)[lane / slots_across_banks % 2];
}

__forceinline__ bool exists(int slab, int lane) {
  return pairs % lanes == 0 || slab * lanes + lane < pairs;
}

template <class Lines>
__forceinline__ void sum_over_lanes(const PassArguments& given, Lines& tile, int slab, int x) {
  __syncthreads();
  for (int point = thread_index(); point < AlongY::length; point += threads) {
    double sum = 0;
#pragma unroll
    for (unsigned turn = 0; turn < lanes; ++turn) {
      const int lane = static_cast<int>((point + turn) % lanes);
      if (exists(slab, lane)) sum += sum_in(tile.cells[point][lane], lane);
    }
    given.densities[(Offset{slab} * AlongX::length + x) * AlongY::length + point] = sum;
  }
}

/// The lines of a slab at this point of the other position.
template <class Line, int Axis>
__forceinline__ void drift(const PassArguments& given, int slab, int other) {
  using Lines = Tile<Line, lanes, false>;
  static_assert(sizeof(Lines) <= shared_bytes);
  auto& tile = shared_memory<Lines>();
  const auto cell = [&](int lane, int point) -> Complex& {
    const Offset plane =
        Axis == axis_x ? point * AlongY::length + other : other * AlongY::length + point;
    return reinterpret_cast<Complex*>(given.state.cells)[plane * pairs + slab * lanes + lane];
  };

  Lines::for_each_sequence([&](int lane, int sequence) {
    if (!exists(slab, lane)) return;
    typename Line::Sequence values{};
#pragma unroll
    for (int j = 0; j < Line::groups; ++j) values[j] = cell(lane, Line::point(sequence, j));
    Line::first_forward(values, sequence, tile.slots(lane));
  });
  __syncthreads();
  share_out<lanes, Line::groups / (1 + has_part(2 * Axis + 1))>([&](int lane, int item) {
    if (exists(slab, lane))
      multiply<Line, Axis>(given, slab * lanes + lane, item, tile.slots(lane));
  });
  __syncthreads();
  Lines::for_each_sequence([&](int lane, int sequence) {
    if (!exists(slab, lane)) return;
    typename Line::Sequence values{};
    Line::first_backward(values, sequence, tile.slots(lane));
#pragma unroll
    for (int j = 0; j < Line::groups; ++j) {
      if constexpr (Axis == axis_y) {
        store_streaming(cell(lane, Line::point(sequence, j)), values[j]);
      } else {
        cell(lane, Line::point(sequence, j)) = values[j];
      }
    }
    if constexpr (sums_density && Axis == axis_y) {
#pragma unroll
      for (int j = 0; j < Line::groups; ++j)
        sum_in(tile.slots(lane)(j, sequence), lane) = values[j].re + values[j].im;
    }
  });
  if constexpr (sums_density && Axis == axis_y) sum_over_lanes(given, tile, slab, other);
}

extern "C" __global__ void __launch_bounds__(threads, resident_blocks)
    drift_along_both(Given<PassArguments> given) {
  constexpr int along_x = AlongY::length;
  constexpr int in_all = along_x + AlongX::length;
  const int number = block_index() % in_all;
  const int slab = block_index() / in_all - (number < along_x ? 0 : lag);
  wait_for_earlier_kernels();
  if (slab < 0 || slab >= slabs) return;
  unsigned* const counter = counters(given) + slab;
  if (number < along_x) {
    drift<AlongX, axis_x>(given, slab, number);
    __syncthreads();
    if (thread_index() == 0) __threadfence();
  } else {
    if (thread_index() == 0) wait_for_count(counter, along_x);
    __syncthreads();
    drift<AlongY, axis_y>(given, slab, number - along_x);
  }
  if (thread_index() == 0) atomicInc(counter, in_all - 1);
}

}  // namespace wigner::kernels
