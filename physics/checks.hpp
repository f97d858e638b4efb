#pragma once

// Checks of the equation on its grid. Each fault is a KeyError.

#include "physics/description.hpp"
#include "physics/findings.hpp"

namespace wigner {

/// V and K must be finite wherever the step from `step` samples them.
void require_finite_hamiltonian(const Description& description, Step step);

/// That for the first step. The forces, the velocities and the custom observables must be finite
/// too, the absorption must not be negative, a classical V or K must not jump, and all must have
/// the period of a periodic axis. It finds classical walls between points, and a bad steady state.
std::vector<Finding> check_equation(const Description& description);

/// Those of its checks that concern the rates, the operators, the periods, the tables of the time
/// and the mean field.
void require_valid_terms(const Description& description);

/// Refuses a step that is too long for the field, or for any other linear flow.
void require_steppable(const Description& description);

/// Whether the state that friction leads to fits the grid, and is a quantum state.
std::vector<Finding> check_steady_state(const Description& description);

/// How far the equilibrium of the bath is from the Gibbs state, if that passes the tolerance.
std::optional<std::string> note_on_equilibrium(const Description& description);

}  // namespace wigner
