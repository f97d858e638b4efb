#pragma once

#include <optional>

#include "core/expression/expression.hpp"
#include "core/grid.hpp"

namespace wigner {

/// The mean of a pair potential under the cubic B-spline about each point of `separations`, with so
/// many of its images on either side. Its transform is that of the potential times sinc^4(k h/2),
/// wherever an edge or a narrow peak lies between the points.
///
/// Empty if the potential has neither, so that its samples will do.
std::optional<std::vector<double>> integrate_rough_pair(const Expression& pair,
                                                        const Grid& separations,
                                                        const PerAxis<Index>& images);

}  // namespace wigner
