#pragma once

// What samples of a function can miss: switches, pulses and thin barriers. They are found in its
// formula, by interval arithmetic.

#include "core/expression/bounds.hpp"

namespace wigner {

/// A run may have this many switches, and as many parts of pulses.
inline constexpr std::size_t most_features = 100'000;

/// The times at which the function has a jump or a kink, in order. Beyond `most_features` it stops.
std::vector<double> switch_times(const Expression& function, const Interval& span);

/// Whether the function may have a jump or a kink along an axis, within the region.
bool has_a_kink_in(const Expression& function, const Region& region);

/// Cuts `part` of the region until no factor of the function rises and falls within one piece and
/// its two neighbours. Gives the pieces that have been cut, as regions. Sines are left to
/// `highest_frequency`.
std::vector<Region> pieces_of_peaks(const Expression& function, const Region& region,
                                    const Region& part);

/// The largest rate at which the argument of any sine in the function changes with the variable.
double highest_frequency(const Expression& function, Variable variable, const Region& region);

/// Spreads each step in the coordinates, such as x > 0, over about `widths`. The kernel is a
/// Gaussian times a polynomial, and its moments vanish below twice this order.
Expression with_smooth_steps(const Expression& function, const PerAxis<double>& widths, int order);

}  // namespace wigner
