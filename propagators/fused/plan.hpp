#pragma once

#include "propagators/fused/passes.hpp"
#include "propagators/propagator.hpp"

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
