#pragma once

#include "core/grid.hpp"
#include "core/scheme.hpp"
#include "propagators/state.hpp"

namespace wigner {

/// What two grids may differ by, as a fraction of the spacing, and count as the same.
inline constexpr double same_points = 1e-9;

struct Integrals {
  double norm = 0;
  double square = 0;
};

/// Brings W onto the grid of the state, after any kick. Each axis in turn is interpolated by its
/// Fourier series. Returns the integrals of W and W^2 over the old grid.
Integrals resample(StateSource& reader, const std::optional<Multiply>& kick, State& state);

/// The Fourier series of an axis at these points, as (point, point of the axis). It leaves out the
/// modes that this spacing would alias, and is 0 outside the box, where the series would repeat.
std::vector<double> interpolation_matrix(const AxisGrid& source, std::span<const double> to,
                                         double spacing);

/// The main memory that `resample` takes.
struct ResamplingBytes {
  double state = 0;  ///< For a state, which processes share.
  double buffers = 0;
};
ResamplingBytes resampling_bytes(const Grid& source, const Grid& target);

/// The matrix of a Rescale on its axis, as (point of the result, point of the state).
///
/// The transform of the result at theta is that of the state at `factor` theta, times
/// exp(-variance theta^2/2). The former is summed from its definition, so the stage is exact for a
/// state that the grid holds, and it keeps the norm of any.
std::vector<double> rescaling_matrix(const Rescale& stage, const AxisGrid& axis, double time = 0);

double rescaling_matrix_bytes(const Rescale& stage, const Grid& grid);

}  // namespace wigner
