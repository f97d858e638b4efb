#pragma once

// The transform of a line that several threads hold in their registers.
// Generated: root_order, and roots[k] = exp(-2 pi i k/root_order).

#include "generated.cuh"

namespace wigner::kernels {

/// The sign in exp(sign 2 pi i j k/n).
constexpr int forward = -1;
constexpr int backward = +1;

/// a exp(Sign 2 pi i k/Order)
template <int Order, int Sign>
__forceinline__ Complex turned(Complex a, int k) {
  const Complex root = roots[k * (root_order / Order)];
  return a * (Sign == forward ? root : conjugate(root));
}

/// The same for a k that is known once loops are unrolled, so that easy angles cost less.
template <int Order, int Sign>
__forceinline__ Complex turned_by_constant(Complex a, int k) {
  if (4 * k >= Order) {
    a = Sign == forward ? Complex{a.im, -a.re} : Complex{-a.im, a.re};
    k -= Order / 4;
  }
  if (k == 0) return a;
  if (8 * k != Order) return turned<Order, Sign>(a, k);
  constexpr Real root_half = 0x1.6a09e667f3bcdp-1;
  return Complex{a.re - Sign * a.im, a.im + Sign * a.re} * root_half;
}

/// The transform of `Count` values within one thread, in natural order in and out.
template <int Sign, int Count>
__forceinline__ void transform(Complex (&values)[Count]) {
  if constexpr (Count > 1) {
    constexpr int half = Count / 2;
    Complex even[half];
    Complex odd[half];
#pragma unroll
    for (int k = 0; k < half; ++k) {
      even[k] = values[2 * k];
      odd[k] = values[2 * k + 1];
    }
    transform<Sign>(even);
    transform<Sign>(odd);
#pragma unroll
    for (int k = 0; k < half; ++k) {
      const Complex turned_odd = turned_by_constant<Count, Sign>(odd[k], k);
      values[k] = even[k] + turned_odd;
      values[k + half] = even[k] - turned_odd;
    }
  }
}

/// A line of `Length` points on `Threads` threads, transformed in two rounds (Cooley-Tukey).
///
/// In the wide round, thread t holds the points t + Threads j, and transforms them into one value
/// for each group. In the narrow round, it takes whole groups, and transforms the `Threads` values
/// of group g into the modes g + held j. Between the rounds the values lie in shared memory, at
/// slot(group, thread), and the caller puts a barrier.
template <int Length, int Threads>
struct Line {
  static constexpr int held = Length / Threads;
  static_assert(held % Threads == 0, "each thread takes equally many groups");

  using Held = Complex[held];
  using Group = Complex[Threads];

  static __forceinline__ int point(int thread, int j) { return thread + Threads * j; }
  static __forceinline__ int mode(int group, int j) { return group + held * j; }

  template <class Slot>
  static __forceinline__ void wide_forward(Held& values, int thread, Slot slot) {
    transform<forward>(values);
    slot(0, thread) = values[0];
#pragma unroll
    for (int group = 1; group < held; ++group) {
      slot(group, thread) = turned<Length, forward>(values[group], group * thread);
    }
  }

  template <class Slot>
  static __forceinline__ void wide_backward(Held& values, int thread, Slot slot) {
    values[0] = slot(0, thread);
#pragma unroll
    for (int group = 1; group < held; ++group) {
      values[group] = turned<Length, backward>(slot(group, thread), group * thread);
    }
    transform<backward>(values);
  }

  /// Calls change(values, group) on each of this thread's groups, in place.
  template <class Slot, class Change>
  static __forceinline__ void narrow(int thread, Slot slot, Change change) {
#pragma unroll 1  // Interleaving the rounds would spill registers.
    for (int round = 0; round < held / Threads; ++round) {
      const int group = thread + round * Threads;
      Group values;
#pragma unroll
      for (int j = 0; j < Threads; ++j) values[j] = slot(group, j);
      change(values, group);
#pragma unroll
      for (int j = 0; j < Threads; ++j) slot(group, j) = values[j];
    }
  }

  /// The narrow round there and back, with value = change(value, mode) for each mode between.
  template <class Slot, class Change>
  static __forceinline__ void change_modes(int thread, Slot slot, Change change) {
    narrow(thread, slot, [&](Group& values, int group) {
      transform<forward>(values);
#pragma unroll
      for (int j = 0; j < Threads; ++j) values[j] = change(values[j], mode(group, j));
      transform<backward>(values);
    });
  }
};

}  // namespace wigner::kernels
