#pragma once

// The source and the launch of each kind of fused pass.

#include "core/scheme.hpp"
#include "propagators/fused/shapes.hpp"
#include "propagators/propagator.hpp"

namespace wigner::fused {

/// What a pass reads beside the state. A kernel works it out once, or at each step.
struct Table {
  std::size_t bytes = 0;  ///< 0 if there is none.
  gpu::Launch launch;
  bool depends_on_time = false;
};

/// A kernel that reads and writes the whole state once.
struct Pass {
  std::string kernel;
  gpu::KernelSource source;
  gpu::Launch launch;
  Table factors;
  Table spectra;
};

using Passes = std::vector<Pass>;

/// A function of the momenta and the time, to sum over each plane (see sums.cuh).
struct Integrand {
  Expression g;
  bool is_joint = false;
  bool is_routine = true;  ///< Those come first.
};

// Each of these is empty if the card has too little shared memory for even one line.

/// For a stage along one axis that depends on only one other.
Passes plan_lines(const Multiply& stage, Axis other, const Grid& grid, const Platform& platform);

/// The transform of the columns of a plane, and its reverse, which stand on either side of rows.cu.
Passes plan_columns(AxisRange plane, const Grid& grid, const Platform& platform);

/// For a stage over a plane: one pass if shared memory can hold that, or else three.
Passes plan_planes(const Multiply& stage, const std::vector<Integrand>& integrands,
                   const Grid& grid, const Platform& platform);

}  // namespace wigner::fused
namespace wigner {

struct FusedPlan {
  fused::Passes kick;
  std::vector<fused::Passes> body;  ///< For each stage of the body; none for a Rescale.

  /// Whether the kick can take every sum. If not, a record needs passes of its own.
  bool records_in_kick = false;
};

/// The kernels for a problem, or why there are none. Needs no GPU.
std::variant<FusedPlan, Refusal> plan_fused(const Problem& problem, const gpu::DeviceInfo& device);

}  // namespace wigner
