#pragma once

// The Moyal bracket samples a function of the positions at q +- hbar theta/2, and one of the
// momenta at p +- hbar lambda/2. So each axis is shifted by the wave number of its partner.

#include "core/expression/complex.hpp"
#include "core/grid.hpp"

namespace wigner {

/// Whether a mode of this axis lies inside its Fourier window.
Expression inside_window(const Grid& grid, Axis axis);

/// The wave number, or 0 for a mode outside the window, so that nothing is sampled for that one.
Expression windowed_wave(const Grid& grid, Axis axis);

/// Moves each coordinate of `axes` by sign hbar/2 times the windowed wave number of its partner.
Substitution shift(const Grid& grid, double hbar, AxisRange axes, double sign);

/// f(+shift) - f(-shift), which is odd in the wave numbers.
Expression shifted_difference(const Expression& f, const Grid& grid, double hbar, AxisRange axes);

/// An operator that is a function of the coordinates of `axes` multiplies each mode by this when it
/// acts on the density matrix from the left, and by the second when it acts from the right.
std::array<ComplexExpression, 2> from_both_sides(const ComplexExpression& f, const Grid& grid,
                                                 double hbar, AxisRange axes);

/// (f(+shift) + f(-shift))/2, which is even. At a Nyquist mode, the mean over its two signs.
Expression shifted_mean(const Expression& f, const Grid& grid, double hbar, AxisRange axes);

/// The largest shift of this axis.
double reach(const Grid& grid, double hbar, Axis axis);

/// The grid with points added on both sides of each of `axes`, until it spans the box and the
/// reach. Its spacing is about that of the grid, unless that would take too many points.
Grid sampled_region(const Grid& grid, double hbar, AxisRange axes);

}  // namespace wigner
