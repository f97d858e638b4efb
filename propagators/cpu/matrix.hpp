#pragma once

#include <span>

#include "core/grid.hpp"

namespace wigner::cpu {

/// Multiplies each line along one axis of an array by a matrix (point of the result, point of the
/// line). The result may take the place of the source if the matrix is square.
template <class Real>
void multiply_lines(std::span<const double> matrix, Axis along, const GridIndex& extents,
                    const Real* source, Real* result);

}  // namespace wigner::cpu
