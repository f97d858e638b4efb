#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/expression/expression.hpp"
#include "core/grid.hpp"

namespace wigner {

/// The classical distribution exp(-beta E) of a constant energy, over the positions or the momenta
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

  /// A point on either edge of this axis at which the energy is least, if there is one.
  [[nodiscard]] std::optional<GridIndex> lowest_on_edge(Axis axis) const;

  /// The width that an uncertainty relation limits: 1/sqrt(Fisher information). It is the standard
  /// deviation of a Gaussian, and that of one well if there are several.
  [[nodiscard]] double local_width(Axis axis, double beta) const;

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
