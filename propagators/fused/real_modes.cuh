#pragma once

// The last round of a transform, for two real lines that are packed as one complex line z but have
// factors of their own. Their modes are (z[m] + conj z[-m])/2 and (z[m] - conj z[-m])/2i, so a
// thread takes the group g, whose modes are g + Groups j, together with the group -g.
//
// The groups 0 and Groups/2 are their own mirrors, and make up item 0. Mode 0 and the Nyquist mode
// of a line are real, and go by the number 0 as the two parts of one packed value.

#include "propagators/fused/factor.cuh"
#include "propagators/fused/transform.cuh"

namespace wigner::kernels {

/// The factor for the packed value.
__forceinline__ Factor packed(Factor first, Factor nyquist) {
  return {{first.held.re, nyquist.held.re}};
}

__forceinline__ Complex times(Complex value, Factor factor, bool is_packed) {
  if (!is_packed) return value * factor;
  return {value.re * Decay{factor.held.re}, value.im * Decay{factor.held.im}};
}

/// One mode of both lines, divided by their length.
struct TwoModes {
  Complex of_line[2];
  int mode;
  bool is_packed;
};

template <int Groups, int Count>
struct RealModes {
  static_assert(Groups % 2 == 0);
  static constexpr int items = Groups / 2;
  static constexpr int length = Groups * Count;

  /// The modes from j = 0 to before this have wave numbers that are not negative.
  static constexpr int rising = (Count + 1) / 2;

  /// Of each two opposite modes, one is among these.
  static __forceinline__ int mode(int item, int j) {
    return (item == 0 && j >= rising ? items : item) + Groups * j;
  }

  /// There and back, with change(modes, j) between. That starts at `rising`, the most negative wave
  /// number, and goes up.
  template <class Slot, class Change>
  static __forceinline__ void change(int item, Slot slot, Change change) {
    const bool is_first = item == 0;
    const int mirror = is_first ? items : Groups - item;
    Complex own[Count]{};
    Complex other[Count]{};
#pragma unroll
    for (int j = 0; j < Count; ++j) {
      own[j] = slot(item, j);
      other[j] = slot(mirror, j);
    }
    transform<forward>(own);
    transform<forward>(other);
    if (is_first) regroup<true>(own, other);
#pragma unroll
    for (int n = 0; n < Count; ++n) {
      const int j = (n + rising) % Count;
      change_one(own[j], other[Count - 1 - j], mode(item, j), j == 0 && is_first,
                 [&](TwoModes& modes) { change(modes, j); });
    }
    if (is_first) regroup<false>(own, other);
    transform<backward>(own);
    transform<backward>(other);
#pragma unroll
    for (int j = 0; j < Count; ++j) {
      slot(item, j) = own[j];
      slot(mirror, j) = other[j];
    }
  }

 private:
  /// So that in item 0 too, the opposite of own[j] is other[Count - 1 - j]; or back.
  template <bool There>
  static __forceinline__ void regroup(Complex (&own)[Count], Complex (&other)[Count]) {
    Complex before[2][Count]{};
#pragma unroll
    for (int j = 0; j < Count; ++j) {
      before[0][j] = own[j];
      before[1][j] = other[j];
    }
    const auto move = [&](int from, int i, int to, int j) {
      if constexpr (There) {
        (to == 0 ? own : other)[j] = before[from][i];
      } else {
        (from == 0 ? own : other)[i] = before[to][j];
      }
    };
    move(Count % 2, Count / 2, 1, Count - 1);  // The Nyquist mode.
#pragma unroll
    for (int j = 1; j < Count; ++j) {
      if (j < rising) {
        move(0, Count - j, 1, Count - 1 - j);
      } else {
        move(1, j, 0, j);
      }
    }
  }

  template <class Change>
  static __forceinline__ void change_one(Complex& a, Complex& b, int mode, bool is_packed,
                                         Change change) {
    TwoModes modes{{{a.re + b.re, a.im - b.im}, {a.im + b.im, b.re - a.re}}, mode, is_packed};
    if (is_packed) modes = {{{a.re, b.re}, {a.im, b.im}}, mode, is_packed};
    for (Complex& value : modes.of_line)
      value = times_constant(value, 1.0 / length, is_packed ? 1 : Real{0.5});
    change(modes);
    const Complex first = modes.of_line[0];
    const Complex second = modes.of_line[1];
    a = {first.re - second.im, first.im + second.re};
    b = {first.re + second.im, second.re - first.im};
    if (!is_packed) return;
    a = {first.re, second.re};
    b = {first.im, second.im};
  }
};

}  // namespace wigner::kernels
