#pragma once

#include <memory>

#include "propagators/fused/plan.hpp"

namespace wigner {

/// Transforms, phases and sums in the same kernels, in place: three passes over the state a step.
std::unique_ptr<Propagator> make_fused_propagator(Problem problem, const FusedPlan& plan,
                                                  gpu::Device& device);

/// The device memory that it needs.
double fused_bytes(const Problem& problem);

}  // namespace wigner
