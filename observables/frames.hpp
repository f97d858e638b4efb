#pragma once

#include "core/measurements.hpp"
#include "physics/description.hpp"

namespace wigner {

/// The quantities of projections.h5.
std::vector<Quantity> frame_quantities(const Grid& grid);

/// One record of them.
Records interpret_frame(CellSums sums, const PerAxis<double>& spectral_tails, double time,
                        const Description& description);

}  // namespace wigner
