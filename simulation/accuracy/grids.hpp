#pragma once

// The grids and the steps that the search tries.

#include "simulation/accuracy/trial.hpp"

namespace wigner {

/// What a search starts from, with a first guess for what the config leaves out. Any initial files
/// must be open.
Description starting_point(Description description);

namespace accuracy {

/// With this grid, and the interval of frames that follows from it.
Description on_grid(Description description, const Grid& grid);

/// With at least this many steps in all. Rows stay where the config has them.
Description with_steps(Description description, double steps);

/// An axis like `old` that holds the extent, with a number of points that is quick to transform.
AxisGrid axis_holding(const Extent& extent, const AxisGrid& old);

/// What the axis holds as it is.
Extent extent_of(const AxisGrid& axis);

/// With the remedies of these findings.
Grid with_remedies(Grid grid, const std::vector<Finding>& findings);

/// Larger where the trial has come nearest to an edge, by this share. If it has come near none, the
/// fault is one that no edge shows, and all of it grows.
Grid grown(const Description& description, const Measured& measured, double share);

/// As large as a pilot that has reached the end shows it must be, but no smaller than the config
/// gives.
Grid fitted(const Description& description, const Measured& pilot);

/// Whether the trial has come near enough to an edge for that to matter.
bool is_near_an_edge(const Description& description, const Measured& measured);

/// The box and the spacing each changed by about these factors, and the points moved off the old
/// ones. Above 1 the grid is better, and below worse.
Grid varied(const Grid& grid, const PerAxis<double>& box_factors,
            const PerAxis<double>& points_factors);
inline Grid varied(const Grid& grid, double factor) {
  const PerAxis<double> all{{factor, factor, factor, factor}};
  return varied(grid, all, all);
}

/// Finer in the positions and wider in the momenta, which is what a jump in V needs.
Grid sharpened(const Grid& grid, double factor);

/// Where the trial has had more than this height.
Region support_of(const Description& description, const Measured& measured, double height);

/// `all_terms` and the functions of the events.
Expression with_events(const Description& description);

/// With enough points that no peak of V, K, G or a weight within the region can fall between them.
Grid resolving_peaks(const Description& description, const Region& region);

/// Whether the weight of an average changes along the axis within a few cells, inside the region.
bool is_sharp_along(Axis axis, const Expression& weight, const Grid& grid, const Region& region);

/// With what the config leaves out widened to hold the classical paths from the rim of the state.
Grid holding_trajectories(const Description& description, double steps);

/// The fastest rate at which anything turns or decays within the region.
double fastest_rate(const Description& description, const Region& region);

}  // namespace accuracy
}  // namespace wigner
