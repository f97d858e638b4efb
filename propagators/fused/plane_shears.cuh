#pragma once

// Three shears of a momentum plane, along p_x, p_y and p_x, on its way into the kick. The last
// needs no transform of its own.
//
// The phase of a shear is linear in the wave number and in the other momentum, so its factors are
// geometric series. That is quicker than reading them from a table as large as the plane.
//
// Generated: shear_phase(which, at).

#include "propagators/fused/arguments.hpp"
#include "propagators/fused/plane.cuh"
#include "propagators/fused/real_modes.cuh"

namespace wigner::kernels {

template <int Which>
__forceinline__ double phase_of_shear(const GridView& grid, int mode, int line) {
  Point at(0);
  at.place(grid, axis_p_x, Which == 1 ? line : mode);
  at.place(grid, axis_p_y, Which == 1 ? mode : line);
  return shear_phase(Which, at);
}

/// The second round there and back, for the two lines with these numbers.
template <int Which, class Line, class Slot>
__forceinline__ void shear_lines(const GridView& grid, int item, const int (&lines)[2], Slot slot) {
  using Modes = RealModes<Line::groups, Line::sequences>;
  PreciseComplex ratios[2]{};
  PreciseComplex factors[2]{};
  Modes::change(item, slot, [&](TwoModes& modes, int j) {
#pragma unroll
    for (int which = 0; which < 2; ++which) {
      const auto factor_at = [&](int mode) {
        return polar(1, phase_of_shear<Which>(grid, mode, lines[which]));
      };
      PreciseComplex& factor = factors[which];
      if (j == Modes::rising) ratios[which] = factor_at(Line::groups);
      factor = j == Modes::rising ? factor_at(modes.mode) : times(factor, ratios[which]);
      if (modes.is_packed) factor = {1, 0};
      modes.of_line[which] = modes.of_line[which] * Factor::of(factor);
    }
  });
}

/// A thread takes another sequence in each round. With the same one, the compiler would keep its
/// twiddles in between, and spill registers.
template <int Lines, class Line, int Shift, class Work>
__forceinline__ void for_each_sequence(Work work) {
  share_out<Lines, Line::sequences>(
      [&](int line, unsigned sequence) { work(line, (sequence + Shift) % Line::sequences); });
}

/// The first two shears, from and to what `load_columns` leaves. It ends with a barrier.
template <class Column>
__forceinline__ void shear_twice(Plane& plane, const GridView& grid) {
  share_out<half_columns, Column::groups / 2>([&](int c, int item) {
    shear_lines<0, Column>(grid, item, {c, c + half_columns}, plane.slots_of_column(c));
  });
  __syncthreads();
  // A sequence stays in its slots, so row r of the plane gets the point `point_in(r)`.
  const auto point_in = [](int r) { return Column::point(r / Column::groups, r % Column::groups); };
  for_each_sequence<half_columns, Column, 1>([&](int c, int sequence) {
    typename Column::Sequence values{};
    Column::first_backward(values, sequence, plane.slots_of_column(c));
#pragma unroll
    for (int j = 0; j < Column::groups; ++j) plane.slots_of_column(c)(j, sequence) = values[j];
  });
  __syncthreads();

  // Two real rows make a complex line, as in a packed row.
  const auto regroup = [](Row::Sequence& values) {
#pragma unroll
    for (int j = 0; j < Row::groups / 2; ++j) {
      const Real second = values[j].im;
      values[j].im = values[j + Row::groups / 2].re;
      values[j + Row::groups / 2].re = second;
    }
  };
  for_each_sequence<half_rows, Row, 1>([&](int k, int sequence) {
    Row::Sequence values{};
#pragma unroll
    for (int j = 0; j < Row::groups; ++j) values[j] = plane.slots_of_row(k)(j, sequence);
    regroup(values);
    Row::first_forward(values, sequence, plane.slots_of_row(k));
  });
  __syncthreads();
  share_out<half_rows, Row::groups / 2>([&](int k, int item) {
    shear_lines<1, Row>(grid, item, {point_in(k), point_in(mirror_of(k))}, plane.slots_of_row(k));
  });
  __syncthreads();
  for_each_sequence<half_rows, Row, 2>([&](int k, int sequence) {
    Row::Sequence values{};
    Row::first_backward(values, sequence, plane.slots_of_row(k));
    regroup(values);
#pragma unroll
    for (int j = 0; j < Row::groups; ++j) plane.slots_of_row(k)(j, sequence) = values[j];
  });
  __syncthreads();

  for_each_sequence<half_columns, Column, 2>([&](int c, int sequence) {
    typename Column::Sequence values{};
#pragma unroll
    for (int j = 0; j < Column::groups; ++j) values[j] = plane.slots_of_column(c)(j, sequence);
    Column::first_forward(values, sequence, plane.slots_of_column(c));
  });
  __syncthreads();
}

/// The last shear, for a sequence of the complex row k.
__forceinline__ void shear_sequence(Row::Sequence& values, const GridView& grid, int k,
                                    int sequence) {
  const double first = phase_of_shear<2>(grid, k, sequence);
  const PreciseComplex ratio =
      polar(1, phase_of_shear<2>(grid, k, Row::point(sequence, 1)) - first);
  PreciseComplex factor = polar(1, first);
#pragma unroll
  for (Complex& value : values) {
    value = value * Factor::of(factor);
    factor = times(factor, ratio);
  }
}

}  // namespace wigner::kernels
