#pragma once

#include <functional>
#include <vector>

#include "core/expression/expression.hpp"
#include "core/grid.hpp"

namespace wigner {

/// The classical distribution exp(-beta E) of an energy at t = 0, over the positions or the momenta
/// of a grid. It gives estimates that hold in any units.
class GibbsDistribution {
 public:
  GibbsDistribution(const Expression& energy, const Grid& grid, AxisRange axes);

  /// The least energy on the grid.
  [[nodiscard]] double lowest() const { return lowest_; }

  /// The range of the energy on the grid.
  [[nodiscard]] double range() const { return range_; }

  /// The integral of exp(-beta (E - lowest)).
  [[nodiscard]] double partition_function(double beta) const;

  [[nodiscard]] double variance(Axis axis, double beta) const;

 private:
  Grid grid_;
  AxisRange axes_;
  std::vector<double> energies_;
  double lowest_;
  double range_;
};

/// The beta at which a size that shrinks on cooling falls to `target`. The search spans the
/// temperatures that tell the energies of a range apart, and gives its end if there is none.
double beta_where(const std::function<double(double beta)>& size, double target, double range);

}  // namespace wigner
