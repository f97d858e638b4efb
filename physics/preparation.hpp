#pragma once

#include "physics/description.hpp"

namespace wigner {

/// The description as its grid and its steps can take it, with formulas that do not overflow where
/// they are sampled. Under a tolerance, jumps are spread over a cell or two, a wall is capped far
/// above what the momentum box can climb, and steps are cut at switches and within pulses. Each of
/// these changes vanishes as the grid grows. Throws a KeyError.
Description prepared(Description description);

/// A jump along an axis is spread over the larger of these.
struct JumpWidths {
  double for_spacing;
  double for_partner;  ///< For the box of the partner axis.
};
JumpWidths least_widths_of_a_jump(const Description& description, Axis axis);

/// The weight of an average, with each of its steps and kinks as sharp as the grid resolves. Its
/// sum over the points is then the integral, wherever the step lies between them.
Expression band_limited(const Expression& weight, const Description& description);

/// The furthest that one jump moves the state along this axis, where that would take it past the
/// strips at the edges of the box. Otherwise 0.
double recoil_along(Axis axis, const Description& description);

/// The tolerance that the edges of a grid are held to. No larger grid takes them below the
/// rounding.
double tolerance_of_grid(const Description& description);

/// Times that differ by less are the same cut. A piece of a step keeps this far from its cuts.
double margin_of_cuts(const Timeline& timeline);

/// Whether the function repeats with the length of this axis.
bool has_period_of(Axis axis, const Expression& function, const Description& description);

}  // namespace wigner
