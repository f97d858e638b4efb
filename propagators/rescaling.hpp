#pragma once

#include "core/grid.hpp"
#include "core/scheme.hpp"

namespace wigner {

/// The matrix of a Rescale on its axis, as (point of the result, point of the state).
///
/// The transform of the result at theta is that of the state at `factor` theta, times
/// exp(-variance theta^2/2). The former is summed from its definition, so the stage is exact for a
/// state that the grid holds, and it keeps the norm of any.
std::vector<double> rescaling_matrix(const Rescale& stage, const AxisGrid& axis);

double rescaling_matrix_bytes(const Rescale& stage, const Grid& grid);

}  // namespace wigner
