#pragma once

// The second half of the real transform of a plane, whose rows run along `row_axis`.
//
// Columns. Column c and column c + columns/2 were packed as one complex line z for their
// transform. Their own transforms at mode k are (z[k] + conj z[-k])/2 and (z[k] - conj z[-k])/2i.
//
// Rows. So the rows k and -k of z make up the complex row k, and only 0 <= k <= rows/2 is needed.
// The rows of mode 0 and of the Nyquist mode are real. If `packs_rows`, they share one row 0.
//
// Generated: row_axis, rows, row_groups (even), row_sequences, row_twiddles, packs_rows.

#include "propagators/fused/factor.cuh"
#include "propagators/fused/line.cuh"

namespace wigner::kernels {

using Row = Line<row_groups, row_sequences, row_twiddles>;

constexpr int column_axis = row_axis - 1;
constexpr int columns = Row::length;
constexpr int half_rows = rows / 2;
constexpr int half_columns = columns / 2;
constexpr int complex_rows = packs_rows ? half_rows : half_rows + 1;

__forceinline__ bool is_packed(int k) { return packs_rows && k == 0; }

/// The other row of z that belongs to the complex row k.
__forceinline__ int mirror_of(int k) {
  if (k != 0) return rows - k;
  return packs_rows ? half_rows : 0;
}

__forceinline__ bool has_mirror(int k) { return packs_rows || mirror_of(k) != k; }

/// How many rows of the whole spectrum the complex row k stands for.
__forceinline__ int weight_of_row(int k) { return k == 0 || k == half_rows ? 1 : 2; }

/// What multiplies each of the two real rows in a packed row.
struct PackedDecays {
  Decay first = Decay::none();
  Decay nyquist = Decay::none();
};

/// A sequence of the complex row k from z(whether in the mirror row, c), divided by the number of
/// cells in the plane.
template <class Load>
__forceinline__ void unpack(Row::Sequence& values, int k, int sequence, Load z,
                            PackedDecays packed = {}) {
  constexpr int half = Row::groups / 2;
  const auto scaled = [&](Complex value) {
    return times_constant(value, 1.0 / (rows * columns), is_packed(k) ? 1 : Real{0.5});
  };
#pragma unroll
  for (int j = 0; j < half; ++j) {
    const Complex a = z(false, Row::point(sequence, j));
    const Complex b = z(true, Row::point(sequence, j));
    Complex left{a.re + b.re, a.im - b.im};
    Complex right{a.im + b.im, b.re - a.re};
    if (is_packed(k)) {
      left = {a.re * packed.first, b.re * packed.nyquist};
      right = {a.im * packed.first, b.im * packed.nyquist};
    }
    values[j] = scaled(left);
    values[j + half] = scaled(right);
  }
}

/// The reverse without the division, into store(whether in the mirror row, c, z).
template <class Store>
__forceinline__ void pack(const Row::Sequence& values, int k, int sequence, Store store,
                          PackedDecays packed = {}) {
  constexpr int half = Row::groups / 2;
#pragma unroll
  for (int j = 0; j < half; ++j) {
    const Complex left = values[j];
    const Complex right = values[j + half];
    Complex a{left.re - right.im, left.im + right.re};
    Complex b{left.re + right.im, right.re - left.im};
    if (is_packed(k)) {
      a = {left.re * packed.first, right.re * packed.first};
      b = {left.im * packed.nyquist, right.im * packed.nyquist};
    }
    store(false, Row::point(sequence, j), a);
    if (has_mirror(k)) store(true, Row::point(sequence, j), b);
  }
}

}  // namespace wigner::kernels
