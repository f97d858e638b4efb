#pragma once

// What samples of a function can miss: switches, pulses and thin barriers. They are found in its
// formula, by interval arithmetic.

#include <optional>

#include "core/expression/bounds.hpp"

namespace wigner {

/// A run may have this many switches, and as many parts of pulses.
inline constexpr std::size_t most_features = 100'000;

/// The times at which the function has a jump or a kink, in order. Beyond `most_features` it stops.
std::vector<double> switch_times(const Expression& function, const Interval& span);

/// Whether the function may have a jump or a kink within the region: along this axis, or along any.
bool has_a_kink_in(const Expression& function, const Region& region,
                   std::optional<Axis> axis = std::nullopt);

/// Cuts `part` of the region until no factor of the function rises and falls within one piece and
/// its two neighbours. Gives the pieces that have been cut, as regions. Sines are left to
/// `highest_frequency`.
std::vector<Region> pieces_of_peaks(const Expression& function, const Region& region,
                                    const Region& part);

/// Tells where in a region a quadrature with a few nodes may fail.
class Roughness {
 public:
  /// Waves count only if they are too short for these spacings.
  Roughness(const Expression& function, const Region& region, const PerAxis<double>& spacings);

  /// The variables of those parts of the function that may have a jump, a kink or a good part of a
  /// wave within the piece, or a good part of a peak within it and its neighbours.
  [[nodiscard]] VariableSet within(const Region& piece) const;

 private:
  struct Limit {
    Expression part;
    double change;
    double reach;  ///< Beyond the piece, in units of its width.
  };
  std::vector<Limit> limits_;
};

/// The largest rate at which the argument of any sine in the function changes with the variable.
double highest_frequency(const Expression& function, Variable variable, const Region& region);

/// The least distances between two jumps along one axis.
struct Gaps {
  double of_one = INFINITY;  ///< From one part of the formula, such as mod.
  double of_two = INFINITY;
};
Gaps gaps_between_jumps(const Expression& function, Axis axis, const Region& region);

/// Its transform is exp(-z) (1 + z + z^2/2 + ...), with z = (k width)^2/4. So its moments vanish
/// below twice the number of terms.
struct SmoothingKernel {
  int terms = 1;
  double last_weight = 1;  ///< A factor on the last term.
  bool takes_kinks = false;
};

/// Spreads each step in the coordinates, such as that of x > 0 or of mod, over about `widths`.
Expression with_smooth_steps(const Expression& function, const PerAxis<double>& widths,
                             const SmoothingKernel& kernel);

}  // namespace wigner
