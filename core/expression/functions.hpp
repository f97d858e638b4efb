#pragma once

// The functions of the expression language that <cmath> lacks. Both the host compiler and NVRTC
// read this file, so they mean the same on every propagator. None of them hides a NaN.

#ifndef __CUDACC_RTC__
#include <cmath>
#endif

namespace wigner::functions {

inline double sech(double a) { return 1 / cosh(a); }

inline double sinc(double a) { return a == 0 ? 1 : sin(a) / a; }

/// a - b floor(a/b), which has the sign of b.
inline double mod(double a, double b) {
  const double rest = fmod(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

inline double sign(double a) {
  if (a > 0) return 1;
  return a < 0 ? -1 : a;
}

inline double heaviside(double a) { return (1 + sign(a)) / 2; }

inline bool is_finite(double a) { return fabs(a) <= 0x1.fffffffffffffp1023; }

inline double minimum(double a, double b) {
  if (a < b) return a;
  return a >= b ? b : a + b;
}

inline double maximum(double a, double b) { return -minimum(-a, -b); }

/// The largest whole exponent that is worked out by multiplying, which is far cheaper than pow.
constexpr int largest_multiplied_exponent = 32;

inline double power(double base, double exponent) {
  if (exponent != floor(exponent) || fabs(exponent) > largest_multiplied_exponent) {
    return pow(base, exponent);
  }
  double result = 1;
  for (int remaining = static_cast<int>(fabs(exponent)); remaining > 0; remaining /= 2) {
    if (remaining % 2 == 1) result *= base;
    base *= base;
  }
  return exponent < 0 ? 1 / result : result;
}

/// The highest order for which `laguerre` has died away before exp(-u/2) underflows.
constexpr int highest_laguerre_order = 300;

/// exp(-u/2) L_n(u), by the recurrence (k + 1) L_(k+1) = (2k + 1 - u) L_k - k L_(k-1).
inline double laguerre(double order, double u) {
  double previous = 0;
  double current = exp(-u / 2);
  for (int k = 0; k < order; ++k) {
    const double next = ((2 * k + 1 - u) * current - k * previous) / (k + 1);
    previous = current;
    current = next;
  }
  return current;
}

}  // namespace wigner::functions
