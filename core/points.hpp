#pragma once

// Points of phase space, for messages about what an expression does there.

#include "core/expression/expression.hpp"
#include "core/grid.hpp"

namespace wigner {

PerAxis<double> point_at(const GridIndex& index, const Grid& grid);

/// "x = 1, y = 0, t = 2", with the variables that the expression has.
std::string describe_point(const Expression& expression, const PerAxis<double>& point,
                           double time = 0);

/// Throws a KeyError that names the point, if `subject` is not finite somewhere on the grid.
void require_finite_on_grid(const Expression& expression, const std::string& key,
                            std::string_view subject, const Grid& grid, double time = 0);

/// Likewise at the shifted points (see shifts.hpp), for a function of the coordinates of `axes`.
/// The shifts of a Nyquist mode are left out, as a phase does not sample them.
void require_finite_where_shifted(const Expression& expression, const std::string& key,
                                  std::string_view subject, const Grid& grid, double hbar,
                                  AxisRange axes, double time = 0);

/// Likewise for a function that enters a damping, which samples the Nyquist shifts too.
void require_finite_shifted_mean(const Expression& expression, const std::string& key,
                                 std::string_view subject, const Grid& grid, double hbar,
                                 AxisRange axes);

/// "it is sampled ... beyond the box, by up to 4.7 in x and 4.7 in y"
std::string describe_reach(const Grid& grid, double hbar, AxisRange axes);

/// "shorten that reach with conjugate_max on the momenta, ..."
std::string shorter_reach(AxisRange axes);

}  // namespace wigner
