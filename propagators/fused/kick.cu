// The half kicks on either side of a whole step, and the sums between them, in one pass over the
// state. A block holds one momentum plane in shared memory, with rows along p_y:
//
//     S = h F[W],   the sums from S,   W <- F^-1[h S],   where h = exp(i phase - damping)
//
// Columns. Column c and column c + columns/2 ride as one complex line z. After its transform along
// p_x, their own transforms at mode k are (z[k] + conj z[-k])/2 and (z[k] - conj z[-k])/2i.
//
// Rows. Only the modes 0 <= k <= rows/2 are needed, so row k spreads over the room of k and -k.
// The rows of mode 0 and of the Nyquist mode are real, and have the same phase, so they ride as
// one complex row 0. The damping of p_x, in which they differ, is applied while they are apart.
//
// Sums. By Parseval's theorem, the sum of g(p_x) W is a product of the transform of g with the
// column of S at mode 0, and that of g(p_y) W with its row 0. These are the marginals below.
//
// Generated: rows, columns, threads_per_column, threads_per_row, threads, resident_blocks,
// shared_bytes, integrand_count, phase(at), damping_of_p_x(at), damping_of_p_y(at),
// integrand_of_p_x(integrand, at), integrand_of_p_y(integrand, at).

#include "propagators/fused/arguments.hpp"
#include "propagators/fused/line.cuh"

namespace wigner::kernels {

using Column = Line<rows, threads_per_column>;
using Row = Line<columns, threads_per_row>;

constexpr int half_rows = rows / 2;
constexpr int half_columns = columns / 2;
constexpr int warps = threads / warp_size;

/// The modes of the marginal along p_x, packed as the rows are, then all those along p_y.
constexpr int marginal_modes = half_rows + columns;

struct Plane {
  Complex cells[rows][half_columns + 1];  // The odd pitch spreads a column over the banks.
  Complex marginals[marginal_modes];
  double squares[warps];
  Real decay_of_p_x[half_rows + 1];
  Real decay_of_p_y[columns];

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
static_assert(sizeof(Plane) <= shared_bytes);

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

__forceinline__ void tabulate_decay(Plane& plane, const GridView& grid, Point at) {
  for (int entry = thread_index(); entry <= half_rows + columns; entry += threads) {
    if (entry < columns) {
      at.place(grid, axis_p_y, entry);
      plane.decay_of_p_y[entry] = static_cast<Real>(exp(-damping_of_p_y(at)));
    } else {
      at.place(grid, axis_p_x, entry - columns);
      plane.decay_of_p_x[entry - columns] = static_cast<Real>(exp(-damping_of_p_x(at)));
    }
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

/// Untangles the columns into rows and starts their transform. Also applies the normalisation, so
/// that S is the transform over the number of cells, and the damping of p_x of the closing kick.
__forceinline__ void untangle_rows(Plane& plane, bool damped) {
  constexpr int half = Row::held / 2;
  constexpr Real scale = Real{1} / (rows * columns);
  for_each_line<half_rows, threads_per_row>([&](int k, int thread) {
    const auto slot = plane.slots_of_row(k);
    const Real factor = damped ? scale * plane.decay_of_p_x[k] : scale;
    const Real nyquist_factor = damped ? scale * plane.decay_of_p_x[half_rows] : scale;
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

/// The reverse, with the damping of p_x of the opening kick.
__forceinline__ void tangle_rows(Plane& plane, bool damped) {
  constexpr int half = Row::held / 2;
  for_each_line<half_rows, threads_per_row>([&](int k, int thread) {
    const auto slot = plane.slots_of_row(k);
    const Real factor = damped ? plane.decay_of_p_x[k] : 1;
    const Real nyquist_factor = damped ? plane.decay_of_p_x[half_rows] : 1;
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

/// Multiplies each mode by h once or twice, and keeps what the sums need of the whole step.
__forceinline__ void multiply_modes(Plane& plane, const KickArguments& given, Point at) {
  double squares = 0;
  for_each_line<half_rows, threads_per_row>([&](int k, int thread) {
    at.place(given.state.grid, axis_p_x, k);
    double row_squares = 0;
    Row::change_modes(thread, plane.slots_of_row(k), [&](Complex value, int mode) {
      at.place(given.state.grid, axis_p_y, mode);
      const Complex factor = polar(plane.decay_of_p_y[mode], phase(at));
      if (given.close) value = value * factor;
      row_squares += static_cast<double>(value.re) * value.re;
      row_squares += static_cast<double>(value.im) * value.im;
      if (mode == 0) plane.marginals[k] = value;
      if (k == 0) plane.marginals[half_rows + mode] = value;
      return given.open ? value * factor : value;
    });
    squares += k == 0 ? row_squares : 2 * row_squares;  // Row k also stands for row -k.
  });
  squares = warp_sum(squares);
  if (thread_index() % warp_size == 0) plane.squares[thread_index() / warp_size] = squares;
}

/// One warp for each column of the plane sums.
__forceinline__ void record_sums(const Plane& plane, const KickArguments& given) {
  const int lane = thread_index() % warp_size;
  for (int column = thread_index() / warp_size; column <= integrand_count; column += warps) {
    double sum = 0;
    if (column < integrand_count) {
      const Complex* const spectrum = given.integrand_spectra + column * marginal_modes;
#pragma unroll
      for (int mode = lane; mode < marginal_modes; mode += warp_size) {
        sum += static_cast<double>(plane.marginals[mode].re) * spectrum[mode].re +
               static_cast<double>(plane.marginals[mode].im) * spectrum[mode].im;
      }
    } else if (lane < warps) {
      sum = plane.squares[lane] * (rows * columns);
    }
    sum = warp_sum(sum);
    const Offset slot = static_cast<Offset>(column) * plane_count(given.state.grid) + block_index();
    if (lane == 0) given.plane_sums[slot] = sum;
  }
}

extern "C" __global__ void __launch_bounds__(threads, resident_blocks)
    kick(Given<KickArguments> given) {
  auto& plane = shared_memory<Plane>();
  Real* const cells = plane_of_block(given.state);
  Point at(given.time);
  at.place_in_plane(given.state.grid, axis_x, block_index());

  load_columns(plane, cells);
  tabulate_decay(plane, given.state.grid, at);
  __syncthreads();
  finish_columns<forward>(plane);
  __syncthreads();
  untangle_rows(plane, given.close);
  __syncthreads();
  multiply_modes(plane, given, at);
  __syncthreads();
  tangle_rows(plane, given.open);
  __syncthreads();
  finish_columns<backward>(plane);
  __syncthreads();
  store_columns(plane, cells);
  if (given.record) record_sums(plane, given);
}

/// Mode k of the transform of g along one momentum, straight from the definition.
template <int Axis, int Length, class Function>
__forceinline__ Complex mode_of(const TabulateArguments& given, int k, Function g) {
  Point at(given.time);
  Complex sum{0, 0};
  for (int j = 0; j < Length; ++j) {
    at.place(given.grid, Axis, j);
    sum = sum + turned<Length, forward>({static_cast<Real>(g(at)), 0}, j * k % Length);
  }
  return sum;
}

/// The transforms of the integrands, scaled for `record_sums`. One thread for each entry.
extern "C" __global__ void tabulate(Given<TabulateArguments> given) {
  const auto entry = static_cast<int>(global_index());
  if (entry >= integrand_count * marginal_modes) return;
  const int integrand = entry / marginal_modes;
  const int mode = entry % marginal_modes;
  const auto of_p_x = [&](int k) {
    return mode_of<axis_p_x, rows>(
        given, k, [&](const Point& at) { return integrand_of_p_x(integrand, at); });
  };
  const auto of_p_y = [&](int k) {
    return mode_of<axis_p_y, columns>(
        given, k, [&](const Point& at) { return integrand_of_p_y(integrand, at); });
  };
  if (mode == 0) {
    given.table[entry] = Complex{of_p_x(0).re, of_p_x(half_rows).re} * columns;
  } else if (mode < half_rows) {
    given.table[entry] = of_p_x(mode) * (2 * columns);  // For k and -k.
  } else {
    given.table[entry] = of_p_y(mode - half_rows) * rows;
  }
}

}  // namespace wigner::kernels
