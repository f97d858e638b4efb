#pragma once

#include "core/measurements.hpp"
#include "physics/description.hpp"

namespace wigner {

// How near a state comes to the two edges of each axis: that of the box, and that of its spectrum.

double sum_of_squares(const std::vector<double>& values);

std::string edge_weight_name(Axis axis);
std::string spectral_tail_name(Axis axis);

inline bool is_monitored(std::string_view name) {
  return name.starts_with("edge_weight_") || name.starts_with("spectral_tail_");
}

/// The points at either end of an axis that count as its edge: one in 32, rounded up.
Index edge_points(const AxisGrid& axis);

/// 1 on those points, and 0 between them.
Expression edge_indicator(const Grid& grid, Axis axis, double least_depth);

/// The size of the average of that indicator.
PerAxis<double> edge_weights(const CellSums& sums, const Grid& grid);

/// The root mean square of the last mode over the lines of a projection, divided by that of the
/// constant mode; the largest in any projection.
PerAxis<double> spectral_tails(const CellSums& sums, const Grid& grid);

/// A state that is folded onto one period has lost the coherence between its images.
inline bool has_purity(const Grid& grid, const DegreeOfFreedom& freedom) {
  return !grid[freedom.position].is_periodic() || grid[freedom.momentum].is_discrete();
}
inline bool has_purity(const Grid& grid) {
  return has_purity(grid, all_freedoms[0]) && has_purity(grid, all_freedoms[1]);
}

/// The quantities of projections.h5.
std::vector<Quantity> frame_quantities(const Description& description);

/// The integral of W over the momenta, from such a record.
std::vector<double> density_in(const Records& frame, const Grid& grid);

/// One record of them, but for any mean field.
Records interpret_frame(CellSums sums, const PerAxis<double>& spectral_tails, double time,
                        const Description& description);

}  // namespace wigner
