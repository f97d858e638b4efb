#pragma once

#include "core/expression/expression.hpp"
#include "core/grid.hpp"
#include "core/timeline.hpp"

namespace wigner {

/// A weight such as (x p_y - y p_x)^2 as a sum of products f(x, y, t) g(p_x, p_y, t), which the
/// propagators sum with no pass of their own. It stays as it is if it has no such form, or if the
/// products would cancel, as those of (x - p_x)^2 do on a box far from the origin.
Expression multiplied_out(const Expression& weight, const Grid& grid, const Timeline& timeline);

}  // namespace wigner
