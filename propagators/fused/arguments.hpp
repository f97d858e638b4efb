#pragma once

// The arguments of the fused kernels. NVRTC reads this file too.

#include "propagators/gpu/arguments.hpp"

namespace wigner::kernels {

/// For a pass over the state, and for the kernels that work out its tables.
struct PassArguments {
  StateView state;
  double time;

  // What a pass over planes does, as in Propagator::Kick.
  bool close;
  bool record;
  bool open;
  bool record_is_full;  ///< With the integrands of the occasional probes.

  void* factors;            ///< Each a Factor for lines.cu, and a Decay for the others.
  PreciseComplex* spectra;  ///< (integrand, mode of a row, row)
  double* plane_sums;       ///< (column, plane)
};

}  // namespace wigner::kernels
