#pragma once

// The sums over a momentum plane, taken from its spectrum S between two half kicks.
//
// By Parseval's theorem, the sum of g W is the product of S with the spectrum of g, and that of W^2
// the product of S with itself. A function of p_x plus one of p_y has a spectrum only in row 0 and
// in column 0, so those modes of S, the marginals, are set aside. Any other g is joint: it meets
// each mode as that passes by.
//
// Generated: cluster (the blocks that share a plane), integrand_count, routine_count (those that
// every record needs), integrand(which, at), joint_count, joint_integrand(j) (which one the jth
// is).

#include "propagators/fused/arguments.hpp"
#include "propagators/fused/row.cuh"

namespace wigner::kernels {

constexpr int modes_in_a_plane = complex_rows * columns;

/// The modes of column 0 but the first, then all those of row 0.
constexpr int marginal_modes = complex_rows - 1 + columns;

/// The place of an integrand among the joint ones, or -1.
__forceinline__ int joint_number(int which) {
  int number = -1;
#pragma unroll
  for (int j = 0; j < joint_count; ++j) number = joint_integrand(j) == which ? j : number;
  return number;
}

/// One for each joint integrand, and the last for W^2.
using RunningSums = double[joint_count + 1];

/// What a block keeps in shared memory.
struct PlaneSums {
  Complex marginals[marginal_modes];
  RunningSums of_warp[cluster * warps];

  /// Takes in one mode of the row k.
  __forceinline__ void observe(const PassArguments& given, RunningSums& sums, Complex value, int k,
                               int mode) {
    if (k == 0) {
      marginals[complex_rows - 1 + mode] = value;
    } else if (mode == 0) {
      marginals[k - 1] = value;
    }
    sums[joint_count] += weight_of_row(k) * product(value, {value.re, value.im});
#pragma unroll
    for (int j = 0; j < joint_count; ++j) {
      const PreciseComplex* const spectrum = given.spectra + joint_integrand(j) * modes_in_a_plane;
      const PreciseComplex of_g =
          given.record ? read_only(spectrum + mode * complex_rows + k) : PreciseComplex{};
      sums[j] = fma(double{value.re}, of_g.re, fma(double{value.im}, of_g.im, sums[j]));
    }
  }

  /// By every thread, once it has seen all its modes, with a barrier to follow.
  __forceinline__ void gather(const RunningSums& sums, int rank_of_block) {
#pragma unroll
    for (int j = 0; j <= joint_count; ++j) {
      const double sum = warp_sum(sums[j]);
      if (thread_index() % warp_size == 0)
        of_warp[rank_of_block * warps + thread_index() / warp_size][j] = sum;
    }
  }

  __forceinline__ void record(const PassArguments& given, int plane) const {
    record_columns<routine_count + 1>(
        given, plane, [](int i) { return i < routine_count ? i : integrand_count; });
    if constexpr (routine_count < integrand_count) {
      if (!given.record_is_full) return;
      record_columns<integrand_count - routine_count>(given, plane,
                                                      [](int i) { return routine_count + i; });
    }
  }

  /// The warps share these columns of the plane sums. All their loads come before any sum, so that
  /// they wait only once.
  template <int count, class Column>
  __forceinline__ void record_columns(const PassArguments& given, int plane, Column column) const {
    constexpr int rounds = (count + warps - 1) / warps;
    const auto number_in = [](int round) { return round * warps + thread_index() / warp_size; };
    if (number_in(0) >= count) return;
    const int lane = thread_index() % warp_size;
    double shares[rounds]{};
#pragma unroll
    for (int round = 0; round < rounds; ++round)
      shares[round] = share_of(given, column(number_in(round)), lane);
#pragma unroll
    for (double& share : shares) share = warp_sum(share);
#pragma unroll
    for (int round = 0; round < rounds; ++round) {
      const Offset slot = Offset{column(number_in(round))} * plane_count(given.state.grid) + plane;
      if (lane == 0 && number_in(round) < count) given.plane_sums[slot] = shares[round];
    }
  }

  [[nodiscard]] __forceinline__ double share_of(const PassArguments& given, int column,
                                                int lane) const {
    const bool is_square = column >= integrand_count;
    const int running = is_square ? joint_count : joint_number(column);
    double sum = 0;
#pragma unroll
    for (int first = 0; first < cluster * warps; first += warp_size) {
      if (running >= 0 && first + lane < cluster * warps) sum += of_warp[first + lane][running];
    }
    if (is_square) sum *= rows * columns;
#pragma unroll
    for (int first = 0; first < marginal_modes; first += warp_size) {
      const int i = first + lane;
      if (running < 0 && i < marginal_modes)
        sum += product(marginals[i], read_only(given.spectra + column * modes_in_a_plane + i));
    }
    return sum;
  }
};

/// exp(-2 pi i k/order), in double.
__forceinline__ PreciseComplex root_of_unity(int k, int order) {
  PreciseComplex root{};
  sincospi(-2.0 * k / order, &root.im, &root.re);
  return root;
}

/// The spectra of the integrands, straight from the definition, and weighted as their rows are. A
/// joint one is stored whole, and any other as its marginals. One block for each row of each.
extern "C" __global__ void __launch_bounds__(block_size)
    tabulate_spectra(Given<PassArguments> given) {
  if constexpr (integrand_count == 0) return;
  __shared__ PreciseComplex roots_of_column[rows];
  __shared__ PreciseComplex roots_of_row[columns];
  __shared__ PreciseComplex row[columns];
  const int which = block_index() / complex_rows;
  const int k = block_index() % complex_rows;
  const auto for_each_below = [](int count, auto work) {
    for (int own = thread_index(); own < count; own += block_size) work(own);
  };
  for_each_below(rows, [&](int own) {
    roots_of_column[own] = is_packed(k) ? PreciseComplex{1, own % 2 == 0 ? 1.0 : -1.0}
                                        : root_of_unity(own * k % rows, rows);
  });
  for_each_below(columns, [&](int own) { roots_of_row[own] = root_of_unity(own, columns); });
  __syncthreads();

  for_each_below(columns, [&](int own) {
    Point at(given.time);
    at.place(given.state.grid, axis_p_y, own);
    PreciseComplex sum{};
    for (int j = 0; j < rows; ++j) {
      at.place(given.state.grid, axis_p_x, j);
      const double g = weight_of_row(k) * integrand(which, at);
      sum = {sum.re + g * roots_of_column[j].re, sum.im + g * roots_of_column[j].im};
    }
    row[own] = sum;
  });
  __syncthreads();

  for_each_below(columns, [&](int own) {
    PreciseComplex sum{};
    for (int j = 0; j < columns; ++j) {
      const PreciseComplex root = roots_of_row[j * own % columns];
      sum.re += row[j].re * root.re - row[j].im * root.im;
      sum.im += row[j].re * root.im + row[j].im * root.re;
    }
    PreciseComplex* const spectrum = given.spectra + which * modes_in_a_plane;
    if (joint_number(which) >= 0) {
      spectrum[own * complex_rows + k] = sum;
    } else if (k == 0 || own == 0) {
      spectrum[k == 0 ? complex_rows - 1 + own : k - 1] = sum;
    }
  });
}

}  // namespace wigner::kernels
