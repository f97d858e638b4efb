#pragma once

// The transforms of some pairs of real lines by a block, in up to four rounds, there and back.
//
// Each round but the last transforms `radix` points that lie a stride apart, and turns the results
// (Cooley and Tukey, by decimation in frequency). They stay in their places, so the digits of a
// place become those of a mode, the lowest first. The last round is that of real_modes.cuh.
//
// The twiddles of a round are (result, first point), and follow those of the round before.

#include "propagators/fused/line.cuh"
#include "propagators/fused/real_modes.cuh"

namespace wigner::kernels {

/// A radix of 1 stands for no round.
template <int First, int Second, int Third, int Last, int Lanes>
class LongLines {
 public:
  using Modes = RealModes<First * Second * Third, Last>;
  static constexpr int length = Modes::length;
  static constexpr int lanes = Lanes;
  static constexpr int twiddle_count = length + length / First + Third * Last;

  /// All but the last round, from load(lane, point). It ends with a barrier.
  template <class Load>
  __forceinline__ void begin(const Complex* twiddles, Load load) {
    share_out<Lanes, part>([&](int lane, int first) {
      round<forward, First, part>(
          twiddles + first, [&](int j) { return load(lane, first + part * j); },
          [&](int j, Complex value) { cells_[j][first][lane] = value; });
    });
    __syncthreads();
    middle_round<forward, Second, First>(twiddles + length);
    middle_round<forward, Third, First * Second>(twiddles + length + part);
  }

  /// The last round there and back, with change(modes, lane, the number of the visit) between.
  template <class Change>
  __forceinline__ void change(Change change) {
    share_out<Lanes, Modes::items>([&](int lane, int item) {
      Modes::change(
          item, [&](int group, int j) -> Complex& { return at(lane, group, j); },
          [&](TwoModes& modes, int j) { change(modes, lane, j * Modes::items + item); });
    });
  }

  /// The reverse of `begin`, into store(lane, point, value). It starts with a barrier.
  template <class Store>
  __forceinline__ void end(const Complex* twiddles, Store store) {
    __syncthreads();
    middle_round<backward, Third, First * Second>(twiddles + length + part);
    middle_round<backward, Second, First>(twiddles + length);
    share_out<Lanes, part>([&](int lane, int first) {
      round<backward, First, part>(
          twiddles + first, [&](int j) { return cells_[j][first][lane]; },
          [&](int j, Complex value) { store(lane, first + part * j, value); });
    });
  }

 private:
  static constexpr int part = length / First;

  /// Among the points of those modes whose lowest digits make `group`.
  __forceinline__ Complex& at(int lane, unsigned group, int point) {
    const unsigned start = group / First % Second * Third + group / (First * Second);
    return cells_[group % First][start * Last + point][lane];
  }

  template <int Sign, int Radix, int Stride, class From, class To>
  static __forceinline__ void round(const Complex* twiddles, From from, To to) {
    Complex values[Radix]{};
#pragma unroll
    for (int j = 0; j < Radix; ++j) {
      values[j] = from(j);
      if (Sign == backward && j > 0) values[j] = values[j] * conjugate(twiddles[j * Stride]);
    }
    transform<Sign>(values);
#pragma unroll
    for (int j = 0; j < Radix; ++j)
      to(j, Sign == forward && j > 0 ? values[j] * twiddles[j * Stride] : values[j]);
  }

  template <int Sign, int Radix, int Groups>
  __forceinline__ void middle_round(const Complex* twiddles) {
    if constexpr (Radix > 1) {
      constexpr int stride = length / (Groups * Radix);
      share_out<Lanes, Groups * stride>([&](int lane, unsigned item) {
        const auto first = static_cast<int>(item / Groups);
        const auto cell = [&](int j) -> Complex& {
          return at(lane, item % Groups, first + stride * j);
        };
        round<Sign, Radix, stride>(twiddles + first, cell,
                                   [&](int j, Complex value) { cell(j) = value; });
      });
      __syncthreads();
    }
  }

  /// Neighbouring threads have neighbouring lanes and first digits, so the pitch is odd.
  Complex cells_[First][part | 1][Lanes];
};

}  // namespace wigner::kernels
