#pragma once

// Checks of the expressions of a run at the points where it samples them. Each fault is a KeyError
// that names the point.

#include <string>
#include <vector>

#include "core/description.hpp"

namespace wigner {

/// V and K must be finite wherever the step from `step` samples them.
void require_finite_hamiltonian(const Description& description, Step step);

/// That for the first step. The forces, the velocities and the custom observables must be finite
/// too, the absorption must not be negative, and a classical V or K must not jump.
void require_valid_samples(const Description& description);

/// Classical dynamics knows only the slopes at the grid points. These warnings name a wall of V or
/// K that lies between them, at the start.
std::vector<std::string> check_classical_slopes(const Description& description);

}  // namespace wigner
