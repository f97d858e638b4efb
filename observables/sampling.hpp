#pragma once

#include "core/description.hpp"

namespace wigner {

/// Throws a KeyError that names the point, if V or K is not finite somewhere that the step from
/// `step` samples it.
void require_finite_hamiltonian(const Description& description, Step step);

/// Likewise for the forces, the velocities and the custom observables, at the start.
void require_finite_observables(const Description& description);

}  // namespace wigner
