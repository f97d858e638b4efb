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

double GibbsDistribution::variance(Axis axis, double beta) const {
  const GridIndex extents = extents_of(variables_of(axes_), grid_);
  double total = 0;
  double first = 0;
  double second = 0;
  for (Index cell = 0; cell < std::ssize(energies_); ++cell) {
    const double weight = std::exp(-beta * (energies_[cell] - lowest_));
    const auto j = static_cast<double>(unflatten(cell, extents)[axis]);
    total += weight;
    first += weight * j;
    second += weight * j * j;
  }
  const double in_cells = std::max(0.0, second / total - std::pow(first / total, 2));
  return in_cells * std::pow(grid_[axis].spacing(), 2);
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
