#pragma once

#include <vector>

#include "core/grid.hpp"
#include "core/measurements.hpp"

namespace wigner {

/// The quantities of projections.h5.
std::vector<Quantity> frame_quantities(const Grid& grid);

/// One record of them.
Records interpret_frame(CellSums sums, const PerAxis<double>& spectral_tails, double time,
                        const Grid& grid, double hbar);

}  // namespace wigner
