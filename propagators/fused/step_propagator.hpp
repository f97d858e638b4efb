#pragma once

#include "propagators/fused/passes.hpp"
#include "propagators/gpu/gpu_state.hpp"

namespace wigner::fused {

/// `fused` for one degree of freedom.
std::unique_ptr<Propagator> make_step_propagator(const Problem& problem, GpuState& state,
                                                 const StepPlan& plan, bool records_in_kick);

}  // namespace wigner::fused
