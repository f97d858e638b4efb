#pragma once

// The Fourier transform of a few values in the registers of one thread. Every loop is unrolled, so
// every index and every angle is a constant.
//
// Generated: root_order, a multiple of each count, and roots[k] = exp(-2 pi i k/root_order), as
// roots.cpp gives them; precise_roots, the same in double.

#include "generated.cuh"

namespace wigner::kernels {

/// The sign in exp(sign 2 pi i j k/n).
constexpr int forward = -1;
constexpr int backward = +1;

/// a (Sign i)
template <int Sign>
__forceinline__ Complex quarter_turned(Complex a) {
  return Sign == forward ? Complex{a.im, -a.re} : Complex{-a.im, a.re};
}

/// a exp(Sign 2 pi i k/Order), for 0 <= k < Order. Easy angles cost less.
template <int Order, int Sign>
__forceinline__ Complex turned(Complex a, int k) {
  if (Order % 4 == 0 && 4 * k >= Order) {
    a = quarter_turned<Sign>(a);
    k -= Order / 4;
  }
  if (k == 0) return a;
  k *= root_order / Order;
  if (8 * k == root_order) return times_constant(a + quarter_turned<Sign>(a), precise_roots[k].re);
  const Complex root = roots[k];
  return a * (Sign == forward ? root : conjugate(root));
}

/// From the definition. The values j and -j share their cosines and sines.
template <int Sign, int Prime>
__forceinline__ void transform_prime(Complex (&values)[Prime]) {
  const Complex first = values[0];
  if constexpr (Prime == 2) {
    values[0] = first + values[1];
    values[1] = first - values[1];
  } else {
    constexpr int pairs = Prime / 2;
    Complex sums[pairs]{};
    Complex differences[pairs]{};
#pragma unroll
    for (int j = 1; j <= pairs; ++j) {
      sums[j - 1] = values[j] + values[Prime - j];
      differences[j - 1] = values[j] - values[Prime - j];
      values[0] = values[0] + sums[j - 1];
    }
#pragma unroll
    for (int k = 1; k <= pairs; ++k) {
      const auto root = [&](int j) { return precise_roots[j * k % Prime * (root_order / Prime)]; };
      Complex even = first + times_constant(sums[0], root(1).re);
      Complex odd = times_constant(differences[0], -root(1).im);
#pragma unroll
      for (int j = 2; j <= pairs; ++j) {
        even = even + times_constant(sums[j - 1], root(j).re);
        odd = odd - times_constant(differences[j - 1], root(j).im);
      }
      values[k] = even + quarter_turned<Sign>(odd);
      values[Prime - k] = even - quarter_turned<Sign>(odd);
    }
  }
}

constexpr int least_prime_factor(int count) {
  int prime = 2;
  while (count % prime != 0) ++prime;
  return prime;
}

/// The power of the least prime in `count`, or that prime if `count` has no other.
constexpr int outer_factor(int count) {
  const int prime = least_prime_factor(count);
  int power = prime;
  while (count % (power * prime) == 0) power *= prime;
  return power == count ? prime : power;
}

/// In natural order in and out. Count = outer inner takes transforms of `inner` values, and then
/// of `outer`. Between them the values are turned (Cooley and Tukey), unless the two factors are
/// coprime and a change of order does that work (Good and Thomas).
template <int Sign, int Count>
__forceinline__ void transform(Complex (&values)[Count]) {
  constexpr int outer = outer_factor(Count);
  constexpr int inner = Count / outer;
  if constexpr (inner == 1) {
    transform_prime<Sign>(values);
  } else {
    constexpr bool coprime = inner % least_prime_factor(Count) != 0;
    Complex across[inner][outer]{};
#pragma unroll
    for (int i = 0; i < outer; ++i) {
      Complex part[inner]{};
#pragma unroll
      for (int j = 0; j < inner; ++j)
        part[j] = values[((coprime ? inner : 1) * i + outer * j) % Count];
      transform<Sign>(part);
#pragma unroll
      for (int k = 0; k < inner; ++k)
        across[k][i] = turned<Count, Sign>(part[k], coprime ? 0 : i * k);
    }
#pragma unroll
    for (int k = 0; k < inner; ++k) transform<Sign>(across[k]);
#pragma unroll
    for (int k = 0; k < Count; ++k) values[k] = across[k % inner][coprime ? k % outer : k / inner];
  }
}

}  // namespace wigner::kernels
