#pragma once

// The arguments of the kernels in drift.cu and kick.cu. NVRTC reads this file too.

#include "propagators/gpu/arguments.hpp"

namespace wigner::kernels {

/// For a table that is worked out once, or at each step if it depends on the time.
struct TabulateArguments {
  GridView grid;
  double time;
  Complex* table;
};

struct DriftArguments {
  Real* state;
  const Complex* factors;  ///< (mode, momentum)
};

struct KickArguments {
  StateView state;
  double time;
  bool close;
  bool record;
  bool open;
  const Complex* integrand_spectra;  ///< (integrand, mode of the marginals)
  double* plane_sums;                ///< (column, plane)
};

}  // namespace wigner::kernels
