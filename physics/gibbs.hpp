#pragma once

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/expression/evaluator.hpp"

namespace wigner {

/// The classical distribution exp(-beta E) of a constant energy, over the positions or the momenta
/// of a grid. It gives estimates that hold in any units.
class GibbsDistribution {
 public:
  GibbsDistribution(const Expression& energy, const Grid& grid, AxisRange axes)
      : grid_(grid),
        axes_(axes),
        energies_(tabulate(energy, grid, axes)),
        lowest_(std::ranges::min(energies_)),
        range_(std::ranges::max(energies_) - lowest_) {}

  /// The least energy on the grid.
  [[nodiscard]] double lowest() const { return lowest_; }

  /// The range of the energy on the grid.
  [[nodiscard]] double range() const { return range_; }

  /// The integral of exp(-beta (E - lowest)).
  [[nodiscard]] double partition_function(double beta) const {
    double sum = 0;
    for (const double energy : energies_) sum += std::exp(-beta * (energy - lowest_));
    return sum * grid_[axes_.first].spacing() * grid_[axes_.last].spacing();
  }

  /// A point on either edge of this axis at which the energy is least, if there is one.
  [[nodiscard]] std::optional<GridIndex> lowest_on_edge(Axis axis) const {
    const GridIndex extents = extents_of(variables_of(axes_), grid_);
    for (Index cell = 0; cell < std::ssize(energies_); ++cell) {
      if (energies_[cell] > lowest_) continue;
      const GridIndex index = unflatten(cell, extents);
      if (index[axis] == 0 || index[axis] == extents[axis] - 1) return index;
    }
    return std::nullopt;
  }

  /// The width that an uncertainty relation limits: 1/sqrt(Fisher information). It is the standard
  /// deviation of a Gaussian, and that of one well if there are several.
  [[nodiscard]] double local_width(Axis axis, double beta) const {
    // The information is 4 times the mean square slope of the square root of the distribution.
    const Index stride = axis == axes_.last ? 1 : grid_[axes_.last].points;
    const auto root = [&](Index cell) { return std::exp(-beta * (energies_[cell] - lowest_) / 2); };
    double total = 0;
    double squared_steps = 0;
    for (Index cell = 0; cell < std::ssize(energies_); ++cell) {
      const double here = root(cell);
      total += here * here;
      if (cell / stride % grid_[axis].points > 0)
        squared_steps += std::pow(here - root(cell - stride), 2);
    }
    return grid_[axis].spacing() / 2 * std::sqrt(total / squared_steps);
  }

 private:
  Grid grid_;
  AxisRange axes_;
  std::vector<double> energies_;
  double lowest_;
  double range_;
};

/// The beta at which a size that shrinks on cooling falls to `target`. The search spans the
/// temperatures that tell the energies of a range apart, and gives its end if there is none.
inline double beta_where(const std::function<double(double beta)>& size, double target,
                         double range) {
  // A steep wall can make the range far larger than any energy that matters.
  double warm = std::log(1 / range);
  double cold = warm + std::log(1e100);
  while (cold - warm > 1e-4) {
    const double middle = (warm + cold) / 2;
    (size(std::exp(middle)) > target ? warm : cold) = middle;
  }
  return std::exp(cold);
}

}  // namespace wigner
