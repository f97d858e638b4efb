#pragma once

// How fast weight moves through phase space, which sets how often its edges must be watched.

#include "core/description.hpp"

namespace wigner {

/// |dK/dp| along a position, and |dV/dq| along a momentum.
Expression speed_along(Axis axis, const Description& description);

/// The largest anywhere on the grid, with that of the Lorentz force. One that depends on the time
/// is sampled over the run, and doubled.
double top_speed_along(Axis axis, const Description& description);

/// No pulse, however brief, takes `speed_along` above this. It may be infinite.
double bound_of_speed_along(Axis axis, const Description& description);

}  // namespace wigner
