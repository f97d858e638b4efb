#pragma once

#include "simulation/setup.hpp"

namespace wigner {

/// max(-W, 0) has a kink, so its sum converges slowly. It is held to no less than this.
inline double negativity_tolerance(double tolerance) { return std::max(tolerance, 1e-4); }

/// `CellSums::negative` as the mean over grids that are shifted by fractions of a cell, as many as
/// the tolerance needs. The state ends where it was, to rounding. `shifter` is made on first use.
double negative_volume(const CellSums& sums, const Setup& setup, State& state,
                       std::unique_ptr<Propagator>& shifter);

}  // namespace wigner
