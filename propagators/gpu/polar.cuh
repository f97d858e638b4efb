#pragma once

// size exp(i phase), in double.
//
// The kick works this out for every mode. sincospi would do, but its care for signed zeros and
// special values takes more instructions than its polynomials.

#include "propagators/gpu/common.cuh"

namespace wigner::kernels {

/// sin(pi r/2)/r and cos(pi r/2) as polynomials in r^2, fitted at the Chebyshev nodes of
/// |r| <= 1/2. Both are right to a quarter of the last bit.
__forceinline__ void sine_and_cosine(double r, double& sine, double& cosine) {
  const double z = r * r;
  sine = fma(z, 0x1.e3f38399551bfp-25, -0x1.e30071afc3e59p-19);
  sine = fma(z, sine, 0x1.50782fda12d96p-13);
  sine = fma(z, sine, -0x1.32d2cce2e5b19p-8);
  sine = fma(z, sine, 0x1.466bc677587f8p-4);
  sine = fma(z, sine, -0x1.4abbce625be41p-1);
  sine = fma(z, sine, 0x1.921fb54442d18p+0) * r;
  cosine = fma(z, -0x1.b2f3eb054afcdp-28, 0x1.f9ce245cada0bp-22);
  cosine = fma(z, cosine, -0x1.a6d1eef479be1p-16);
  cosine = fma(z, cosine, 0x1.e1f5068688d5bp-11);
  cosine = fma(z, cosine, -0x1.55d3c7e3cb241p-6);
  cosine = fma(z, cosine, 0x1.03c1f081b5ac0p-2);
  cosine = fma(z, cosine, -0x1.3bd3cc9be45dep+0);
  cosine = fma(z, cosine, 1.0);
}

/// The phase in turns, less the whole ones. That is exact however large the phase is, and it is
/// done in double in either precision, so a steep Hamiltonian loses nothing.
__forceinline__ double part_of_a_turn(double phase) {
  constexpr double turns_per_radian = 0x1.45f306dc9c883p-3;
  const double turns = __dmul_rn(phase, turns_per_radian);
  return turns - rint(turns);
}

__forceinline__ PreciseComplex polar(double size, double phase) {
  // Adding this rounds to a whole number, which then stands in the lowest bits.
  constexpr double shift = 0x3p51;
  const double turns = part_of_a_turn(phase);
  const double shifted = fma(turns, 4.0, shift);
  const int quarters = __double2loint(shifted);
  double sine = 0;
  double cosine = 0;
  sine_and_cosine(fma(turns, 4.0, shift - shifted), sine, cosine);

  const auto signed_size = [size](int negative_if_two) {
    return __hiloint2double(
        __double2hiint(size) ^ static_cast<int>(static_cast<unsigned>(negative_if_two & 2) << 30U),
        __double2loint(size));
  };
  const bool swaps = (quarters & 1) != 0;
  return {signed_size(quarters + 1) * (swaps ? sine : cosine),
          signed_size(quarters) * (swaps ? cosine : sine)};
}

}  // namespace wigner::kernels
