#pragma once

// The only code that knows the terms of the equation. It writes them as stages.

#include "core/description.hpp"
#include "core/scheme.hpp"

namespace wigner {

/// The equation of motion, split to the order that the description asks for.
Scheme real_time(const Description& description);

/// The Bloch equation d(rho)/d(beta) = -(H rho + rho H)/2 for H = K(p) + V(q), split to second
/// order. The timeline is one of beta.
Scheme imaginary_time(const Expression& kinetic, const Expression& potential, const Grid& grid,
                      double hbar, const Timeline& timeline);

}  // namespace wigner
