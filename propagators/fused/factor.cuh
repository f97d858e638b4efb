#pragma once

// A decay exp(-damping) and a factor exp(i phase - damping), as the fused kernels hold them.
//
// For the low modes, on which the averages rest, both are close to 1. Rounded to a float, they
// would err alike at every step and heat the state. So in single precision they are held less 1.

#include "propagators/gpu/polar.cuh"

namespace wigner::kernels {

constexpr bool held_less_one = sizeof(Real) == sizeof(float);

struct Decay {
  Real held;

  static __forceinline__ Decay none() { return {held_less_one ? 0 : 1}; }

  static __forceinline__ Decay of(double damping) {
    return {static_cast<Real>(held_less_one ? expm1(-damping) : exp(-damping))};
  }
};

__forceinline__ Real operator*(Real value, Decay decay) {
  return held_less_one ? fma(value, decay.held, value) : value * decay.held;
}

__forceinline__ Decay operator*(Decay a, Decay b) {
  return {held_less_one ? a.held * b + b.held : a.held * b.held};
}

struct Factor {
  Complex held;

  /// Correctly rounded, for a table.
  static __forceinline__ Factor of(double damping, double phase) {
    return of(polar(exp(-damping), phase));
  }

  static __forceinline__ Factor of(PreciseComplex value) {
    return {
        {static_cast<Real>(held_less_one ? value.re - 1 : value.re), static_cast<Real>(value.im)}};
  }

  /// Quick, for every mode.
  static __forceinline__ Factor of(Decay decay, double phase) {
    if constexpr (!held_less_one) {
      const PreciseComplex value = polar(decay.held, phase);
      return {{static_cast<Real>(value.re), static_cast<Real>(value.im)}};
    }
    // exp(i phase) - 1 = 2 s (i c - s), with the sine s and the cosine c of half the phase. Their
    // polynomials are fitted at the Chebyshev nodes of |turns| <= 1/2.
    const auto turns = static_cast<float>(part_of_a_turn(phase));
    const float z = turns * turns;
    const float s =
        turns *
        (0x1.921fb6p+1F +
         z * (-0x1.4abbc4p+2F + z * (0x1.4668fp+1F + z * (-0x1.32531ep-1F + z * 0x1.3e142p-4F))));
    const float c =
        1 + z * (-0x1.3bd3ccp+2F +
                 z * (0x1.03c1eep+2F +
                      z * (-0x1.55d24ap+0F + z * (0x1.e16eacp-3F - z * 0x1.937d98p-6F))));
    const Real chord = Real{2 * s} * decay;
    return {{decay.held - chord * s, chord * c}};
  }
};

__forceinline__ Complex operator*(Complex value, Factor factor) {
  return held_less_one ? value + value * factor.held : value * factor.held;
}

__forceinline__ Factor operator*(Factor a, Factor b) {
  return {held_less_one ? a.held * b + b.held : a.held * b.held};
}

}  // namespace wigner::kernels
