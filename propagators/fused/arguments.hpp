#pragma once

// The arguments of the kernels in lines.cu and kick.cu. NVRTC reads this file too.

#include "propagators/gpu/arguments.hpp"

namespace wigner::kernels {

/// For a table that is worked out once, or at each step if it depends on the time.
struct TabulateArguments {
  GridView grid;
  double time;
  Complex* table;
};

struct LineArguments {
  Real* state;
  const Complex* factors;
};

struct KickArguments {
  StateView state;
  double time;
  bool close = false;
  bool record = false;
  bool open = false;
  const Complex* integrand_spectra = nullptr;  ///< (integrand, mode of the marginals)
  double* plane_sums = nullptr;                ///< (column, plane)
};

}  // namespace wigner::kernels
