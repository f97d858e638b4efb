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
  bool weights_follow;  ///< `weigh_terms` comes next, and has a mean field to look up meanwhile.

  void* factors;            ///< Each a Factor for lines.cu, and a Decay for the others.
  PreciseComplex* spectra;  ///< (integrand, mode of a row, row)
  PreciseComplex* rescalings;
  double* phases;      ///< See plane_phases.cuh.
  double* densities;   ///< (slab, plane), for drifts.cu.
  double* plane_sums;  ///< (column, plane)
};

// For the kernel that tabulates surfaces.
constexpr int surface_values_in_a_run = 8;
constexpr int points_of_x_for_a_thread = 4;

/// For half of the longest axis: a matrix, and a phase for each mode.
constexpr int most_entries_of_a_rescaling = 128 * 129;

// The rest is for one degree of freedom.

// NOLINTBEGIN(modernize-avoid-c-arrays): NVRTC has no standard library
struct StepTables {
  StateView state;
  const Complex* twiddles[2];     ///< Along x and along p_x (see long_lines.cuh).
  void* factors;                  ///< See line_pass.cuh.
  const PreciseComplex* spectra;  ///< (integrand, mode as it is visited)
  const double* matrices;         ///< Each as (strip, point of the result, column of the strip).
};

/// What a stage does, as in Propagator::Kick. Any but the half kick only closes.
struct StageOrder {
  double time;
  double* plane_sums;  ///< Null if it takes none.
  bool close;
  bool open;
  bool record_is_full;
};

struct StageArguments {
  StepTables tables;
  int stage;
  StageOrder order;
};

struct StepOrder {
  double start;  ///< The time of the body, which comes only before a kick that closes.
  StageOrder kick;
};

struct StepsArguments {
  StepTables tables;
  int count;
  StepOrder orders[most_records_to_weigh];
};
// NOLINTEND(modernize-avoid-c-arrays)

}  // namespace wigner::kernels
