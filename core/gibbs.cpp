#include "core/gibbs.hpp"

#include <algorithm>
#include <cmath>

#include "core/expression/evaluator.hpp"

namespace wigner {

GibbsDistribution::GibbsDistribution(const Expression& energy, const Grid& grid, AxisRange axes)
    : grid_(grid),
      axes_(axes),
      energies_(tabulate(energy, grid, axes)),
      lowest_(std::ranges::min(energies_)),
      range_(std::ranges::max(energies_) - lowest_) {}

double GibbsDistribution::partition_function(double beta) const {
  double sum = 0;
  for (const double energy : energies_) sum += std::exp(-beta * (energy - lowest_));
  return sum * grid_[axes_.first].spacing() * grid_[axes_.last].spacing();
}

std::optional<GridIndex> GibbsDistribution::lowest_on_edge(Axis axis) const {
  const GridIndex extents = extents_of(variables_of(axes_), grid_);
  for (Index cell = 0; cell < std::ssize(energies_); ++cell) {
    if (energies_[cell] > lowest_) continue;
    const GridIndex index = unflatten(cell, extents);
    if (index[axis] == 0 || index[axis] == extents[axis] - 1) return index;
  }
  return std::nullopt;
}

double GibbsDistribution::local_width(Axis axis, double beta) const {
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

double beta_where(const std::function<double(double beta)>& size, double target, double range) {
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
