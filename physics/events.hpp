#pragma once

// What acts on the state in an instant: kicks, filters, and the earlier operator of a correlation.

#include "physics/description.hpp"

namespace wigner {

/// Those within the run. Throws a KeyError if they are too many.
std::vector<double> times_of_events(const Description& description);

/// The events whose time lies after the one, and at the other to within rounding.
std::vector<const Event*> events_between(double after, double until,
                                         const Description& description);

/// As a function of the coordinates alone.
ComplexExpression function_at(double time, const ComplexExpression& function);

Multiply stage_of(const Event& event, double time, const Description& description);

/// For each axis, 1 where a kick carries weight over the edge of its box, and else 0.
PerAxis<Expression> thrown_out_by(const Event& event, double time, const Description& description);

/// What makes the Hermitian parts S and T of f rho = S + i T, for a function f of the positions or
/// of the momenta.
std::array<Multiply, 2> parts_of_product(const ComplexExpression& f,
                                         const Description& description);

}  // namespace wigner
