#pragma once

// The sums over some lines along p_x, taken from their spectra by Parseval's theorem.
// Generated: integrand_count, routine_count (those that every record needs), is_constant(j).

#include "propagators/fused/line.cuh"
#include "propagators/fused/real_modes.cuh"

namespace wigner::kernels {

/// The last is for W^2.
constexpr int sum_count = integrand_count + 1;

__forceinline__ bool is_due(int sum, bool is_full) {
  return sum < routine_count || sum == integrand_count || is_full;
}

/// What a thread has seen of its pair of lines.
struct RunningSums {
  double of_line[2][sum_count]{};

  /// The spectra of the integrands count each mode with its opposite.
  __forceinline__ void observe(const TwoModes& modes, const PreciseComplex* spectra, int length,
                               bool is_full) {
#pragma unroll
    for (int i = 0; i < sum_count; ++i) {
      if (!is_due(i, is_full) || (is_constant(i) > 0 && !modes.is_packed)) continue;
      const PreciseComplex of_g = i < integrand_count ? spectra[i * length / 2] : PreciseComplex{};
#pragma unroll
      for (int line = 0; line < 2; ++line) {
        const Complex value = modes.of_line[line];
        const double weight = modes.is_packed ? 0.5 : 1;
        const PreciseComplex other =
            i < integrand_count ? of_g : PreciseComplex{weight * value.re, weight * value.im};
        double& sum = of_line[line][i];
        sum = fma(double{value.re}, other.re, fma(double{value.im}, other.im, sum));
      }
    }
  }
};

/// What a block keeps in shared memory.
template <int Lanes>
struct LineSums {
  static constexpr int lines = 2 * Lanes;
  double of_warp[warps][sum_count][lines];

  /// By every thread, with a barrier to follow.
  __forceinline__ void gather(const RunningSums& sums, bool is_full) {
    const int lane = thread_index() % warp_size;
#pragma unroll
    for (int i = 0; i < 2 * sum_count; ++i) {
      if (!is_due(i / 2, is_full)) continue;
      // That of a constant lies in the first item alone.
      const double own = sums.of_line[i % 2][i / 2];
      const double sum = is_constant(i / 2) > 0 ? own : warp_sum(own, Lanes);
      if (lane < Lanes) of_warp[thread_index() / warp_size][i / 2][2 * lane + i % 2] = sum;
    }
  }

  __forceinline__ void record(double* plane_sums, bool is_full, int first_line, int all_lines,
                              int length) const {
    for (int item = thread_index(); item < sum_count * lines; item += threads) {
      const int column = item / lines;
      const int line = item % lines;
      if (!is_due(column, is_full)) continue;
      double sum = 0;
      for (const auto& sums : of_warp) sum += sums[column][line];
      if (column == integrand_count) sum *= 2 * length;
      if (first_line + line < all_lines) plane_sums[column * all_lines + first_line + line] = sum;
    }
  }
};

}  // namespace wigner::kernels
