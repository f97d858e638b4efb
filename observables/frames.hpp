#pragma once

#include "core/measurements.hpp"
#include "physics/description.hpp"

namespace wigner {

// How near a state comes to the two edges of each axis: that of the box, and that of its spectrum.

double sum_of_squares(const std::vector<double>& values);

std::string edge_weight_name(Axis axis);
std::string spectral_tail_name(Axis axis);

/// The points at either end of an axis that count as its edge: one in 32, rounded up.
Index edge_points(const AxisGrid& axis);

/// 1 on those points, and 0 between them.
Expression edge_indicator(const Grid& grid, Axis axis);

/// The size of the average of that indicator.
PerAxis<double> edge_weights(const CellSums& sums, const Grid& grid);

/// The root mean square of the last mode over the lines of a projection, divided by that of the
/// constant mode; the largest in any projection.
PerAxis<double> spectral_tails(const CellSums& sums, const Grid& grid);

/// The quantities of projections.h5.
std::vector<Quantity> frame_quantities(const Grid& grid);

/// One record of them.
Records interpret_frame(CellSums sums, const PerAxis<double>& spectral_tails, double time,
                        const Description& description);

}  // namespace wigner
