#pragma once

#include <variant>
#include <vector>

#include "core/errors.hpp"
#include "core/gpu/device.hpp"
#include "propagators/propagator.hpp"

namespace wigner {

/// A kernel that makes one pass over the state, and the small table that it reads.
struct FusedPass {
  enum class Kind : std::uint8_t { lines, kick };  ///< After its file of device code.

  Kind kind = Kind::kick;
  gpu::KernelSource source;
  gpu::Launch launch;
  Index table_size = 0;
  bool table_depends_on_time = false;
};

struct FusedPlan {
  FusedPass kick;
  std::vector<std::vector<FusedPass>> inner;  ///< For each inner stage; none for a Rescale.

  /// Whether the kick can take every sum. If not, a record needs passes of its own.
  bool records_in_kick = false;
};

/// The kernels for a problem, or why there are none. Needs no GPU.
std::variant<FusedPlan, Refusal> plan_fused(const Problem& problem, const gpu::DeviceInfo& device);

}  // namespace wigner
