#pragma once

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

/// The main memory that this takes.
double resampling_bytes(const Grid& source, const Grid& target);

}  // namespace wigner
