#pragma once

#include "core/gpu/device.hpp"
#include "propagators/fused/plan.hpp"
#include "propagators/propagator.hpp"

namespace wigner {

/// Our own transforms, with one pass over the state for each axis that a stage transforms apart.
/// Takes the problems for which `plan_fused` has a plan, and throws a KeyError for any other.
Backend fused_backend(gpu::Device& device);

/// The device memory that it needs.
double fused_bytes(const Problem& problem, const FusedPlan& plan);

}  // namespace wigner
