#pragma once

// Derivatives along an axis of the grid, of functions that need not be smooth.

#include "core/expression/expression.hpp"
#include "core/grid.hpp"

namespace wigner {

/// The symbolic derivative, with the mean of both sides at a kink, and a central difference where
/// its formula is undefined. A jump adds nothing to it.
Expression slope_on_grid(const Expression& function, Axis axis, const Grid& grid);

/// A point of the box at which a function of the coordinates of `axes` jumps, if there is one.
std::optional<PerAxis<double>> find_jump(const Expression& function, const Grid& grid,
                                         AxisRange axes, double time);

/// The symbolic partial derivative. A jump contributes nothing. At their kinks, abs, min and max
/// have the mean of their slopes; a condition has the slope of the branch that it takes.
Expression derivative(const Expression& expression, Variable variable);

}  // namespace wigner
