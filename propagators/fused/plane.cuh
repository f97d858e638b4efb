#pragma once

// The real transform of a momentum plane that a block holds in shared memory, with rows along p_y.
// The caller puts a barrier between any two of these functions.
//
// Columns. Column c and column c + columns/2 ride as one complex line z. After its transform along
// p_x, their own transforms at mode k are (z[k] + conj z[-k])/2 and (z[k] - conj z[-k])/2i.
//
// Rows. Only the modes 0 <= k <= rows/2 are needed, so row k spreads over the room of k and -k.
// The rows of mode 0 and of the Nyquist mode are real, so they ride as one complex row 0.
//
// Generated: rows, columns, threads_per_column, threads_per_row, threads.

#include "propagators/fused/line.cuh"

namespace wigner::kernels {

using Column = Line<rows, threads_per_column>;
using Row = Line<columns, threads_per_row>;

constexpr int half_rows = rows / 2;
constexpr int half_columns = columns / 2;

struct Plane {
  Complex cells[rows][half_columns + 1];  // The odd pitch spreads a column over the banks.

  /// Mode k of a column ends up in row k.
  __forceinline__ auto slots_of_column(int column) {
    return [this, column](int group, int j) -> Complex& {
      return cells[Column::mode(group, j)][column];
    };
  }

  /// A thread's slots are the cells that it took its values from, so it needs no barrier between.
  __forceinline__ auto slots_of_row(int k) {
    const int mirror = k == 0 ? half_rows : rows - k;
    return [this, k, mirror](int group, int j) -> Complex& {
      constexpr int half = Row::held / 2;
      const int row = group < half ? k : mirror;
      return cells[row][Row::point(j, group % half)];
    };
  }
};

/// Calls work(line, thread) for this thread's share. Neighbouring threads take neighbouring lines,
/// so a warp reads the same roots of unity, and its accesses to shared memory do not conflict.
template <int Lines, int ThreadsPerLine, class Work>
__forceinline__ void for_each_line(Work work) {
  static_assert(Lines * ThreadsPerLine % threads == 0);
#pragma unroll 1
  for (int first = 0; first < Lines * ThreadsPerLine; first += threads) {
    const unsigned item = first + thread_index();
    work(item % Lines, item / Lines);
  }
}

template <int Sign>
__forceinline__ void finish_columns(Plane& plane) {
  for_each_line<half_columns, threads_per_column>([&](int column, int thread) {
    Column::narrow(thread, plane.slots_of_column(column),
                   [](Column::Group& values, int /*group*/) { transform<Sign>(values); });
  });
}

__forceinline__ void load_columns(Plane& plane, const Real* cells) {
  for_each_line<half_columns, threads_per_column>([&](int column, int thread) {
    Column::Held values;
#pragma unroll
    for (int j = 0; j < Column::held; ++j) {
      const Real* const cell = cells + Column::point(thread, j) * columns + column;
      values[j] = {cell[0], cell[half_columns]};
    }
    Column::wide_forward(values, thread, plane.slots_of_column(column));
  });
}

__forceinline__ void store_columns(Plane& plane, Real* cells) {
  for_each_line<half_columns, threads_per_column>([&](int column, int thread) {
    Column::Held values;
    Column::wide_backward(values, thread, plane.slots_of_column(column));
#pragma unroll
    for (int j = 0; j < Column::held; ++j) {
      Real* const cell = cells + Column::point(thread, j) * columns + column;
      cell[0] = values[j].re;
      cell[half_columns] = values[j].im;
    }
  });
}

/// Untangles the columns into rows, and starts their transform. Row k is multiplied by factor_of(k)
/// on the way, and the whole is divided by the number of cells.
template <class Factor>
__forceinline__ void untangle_rows(Plane& plane, Factor factor_of) {
  constexpr int half = Row::held / 2;
  constexpr Real scale = Real{1} / (rows * columns);
  for_each_line<half_rows, threads_per_row>([&](int k, int thread) {
    const auto slot = plane.slots_of_row(k);
    const Real factor = scale * factor_of(k);
    const Real nyquist_factor = scale * factor_of(half_rows);
    Row::Held values;
#pragma unroll
    for (int j = 0; j < half; ++j) {
      const Complex a = slot(j, thread);
      const Complex b = slot(j + half, thread);
      if (k == 0) {
        values[j] = {a.re * factor, b.re * nyquist_factor};
        values[j + half] = {a.im * factor, b.im * nyquist_factor};
      } else {
        values[j] = Complex{a.re + b.re, a.im - b.im} * (factor / 2);
        values[j + half] = Complex{a.im + b.im, b.re - a.re} * (factor / 2);
      }
    }
    Row::wide_forward(values, thread, slot);
  });
}

/// The reverse, without the division.
template <class Factor>
__forceinline__ void tangle_rows(Plane& plane, Factor factor_of) {
  constexpr int half = Row::held / 2;
  for_each_line<half_rows, threads_per_row>([&](int k, int thread) {
    const auto slot = plane.slots_of_row(k);
    const Real factor = factor_of(k);
    const Real nyquist_factor = factor_of(half_rows);
    Row::Held values;
    Row::wide_backward(values, thread, slot);
#pragma unroll
    for (int j = 0; j < half; ++j) {
      const Complex a = values[j];
      const Complex b = values[j + half];
      if (k == 0) {
        slot(j, thread) = Complex{a.re, b.re} * factor;
        slot(j + half, thread) = Complex{a.im, b.im} * nyquist_factor;
      } else {
        slot(j, thread) = Complex{a.re - b.im, a.im + b.re} * factor;
        slot(j + half, thread) = Complex{a.re + b.im, b.re - a.im} * factor;
      }
    }
  });
}

}  // namespace wigner::kernels
