// Bounds from below on sqrt(<O^2>). They leave out the faint parts of a state, where a large weight
// would turn the error itself into a scale.

#include <numeric>

#include "core/expression/evaluator.hpp"
#include "core/expression/sampling.hpp"
#include "simulation/accuracy/trial.hpp"

namespace wigner::accuracy {
namespace {

constexpr std::size_t draws = 256;

/// Points that are distributed as the product of the sizes of the reduced states of the freedoms.
Points drawn_from(const Records& frame, const Grid& grid, double faint) {
  const std::vector<std::array<Axis, 2>> planes = projections_on(grid);
  Points points{draws, {}, std::vector(draws, frame.times.front())};
  for (const auto& [index, q, p] : grid.freedoms()) {
    std::vector<double> sums =
        frame.values[std::ranges::find(planes, std::array{q, p}) - planes.begin()];
    const double lowest = faint * std::ranges::max(sums);
    std::ranges::replace_if(sums, [=](double value) { return value < lowest; }, 0);
    std::partial_sum(sums.begin(), sums.end(), sums.begin());
    for (std::size_t n = 0; n < draws; ++n) {
      const Index cell =
          std::ranges::lower_bound(sums, quasi_random(n, index) * sums.back()) - sums.begin();
      const Index row = cell / grid[p].points;
      points.coordinates[q].push_back(grid[q].min + static_cast<double>(row) * grid[q].spacing());
      points.coordinates[p].push_back(
          grid[p].min + static_cast<double>(cell - row * grid[p].points) * grid[p].spacing());
    }
  }
  return points;
}

/// The probabilities of the positions or of the momenta, without the faint ones.
std::vector<double> density_of(AxisRange axes, const Records& frame, const Grid& grid,
                               double faint) {
  const bool is_of_positions = axes == position_axes;
  std::vector<double> density(grid.cells(axes));
  if (grid.has(Axis::y)) {
    density = frame.values[projection_of(axes.first, axes.last)];
  } else {
    const std::vector<double>& w = frame.values.front();
    const Index columns = grid[Axis::p_x].points;
    for (Index row = 0; row < grid[Axis::x].points; ++row) {
      for (Index column = 0; column < columns; ++column)
        density[is_of_positions ? row : column] += w[row * columns + column];
    }
  }
  const double total = std::reduce(density.begin(), density.end());
  const double lowest = faint * std::ranges::max(density);
  for (double& value : density) value = value < lowest ? 0 : value / total;
  return density;
}

/// A value need not be finite where the density is 0.
double mean_square(const std::vector<double>& values, const std::vector<double>& density) {
  double square = 0;
  for (std::size_t cell = 0; cell < values.size(); ++cell)
    square += density[cell] > 0 ? density[cell] * values[cell] * values[cell] : 0;
  return square;
}

}  // namespace

void raise_scales(const Records& frame, const Probes& probes, std::size_t first_custom,
                  const Expression& potential, const Description& description, Measured& measured) {
  const Grid& grid = description.grid;
  const double faint = description.accuracy.tolerance.value_or(1) / 3;
  const std::vector<double> of_positions = density_of(position_axes, frame, grid, faint);
  const std::vector<double> of_momenta = density_of(momentum_axes, frame, grid, faint);
  const auto now = [&](const Expression& weight) {
    return substitute(weight, {{Variable::time, frame.times.front()}});
  };
  const Points points = drawn_from(frame, grid, faint);
  measured.scales.resize(std::max(measured.scales.size(), probes.size()));
  const std::vector<CustomObservable>& custom = description.observables.custom;
  const auto [first, second] = projections_on(grid).front();
  const double norm = std::reduce(frame.values[0].begin(), frame.values[0].end()) *
                      grid[first].spacing() * grid[second].spacing();

  for (std::size_t probe = 0; probe < probes.size(); ++probe) {
    if (probes[probe].is_number(0)) continue;
    const Expression weight = now(probes[probe]);
    const bool has_positions = weight.variables().meets(variables_of(position_axes));
    double square = 0;
    if (has_positions && weight.variables().meets(variables_of(momentum_axes))) {
      // The draws lack the correlations of the freedoms, and the negative parts.
      for (const double value : evaluate_on(weight, points)) square += value * value / (2 * draws);
    } else {
      square = mean_square(tabulate(weight, grid, has_positions ? position_axes : momentum_axes),
                           has_positions ? of_positions : of_momenta);
    }
    if (probe >= first_custom && probe - first_custom < custom.size() &&
        !custom[probe - first_custom].divided_by_norm)
      square *= norm;
    if (std::isfinite(square))
      measured.scales[probe] = std::max(measured.scales[probe], std::sqrt(square));
  }
  const std::vector<double> heights = tabulate(now(potential), grid, position_axes);
  for (std::size_t cell = 0; cell < heights.size(); ++cell) {
    if (of_positions[cell] > 0)
      measured.highest_potential = std::max(measured.highest_potential, heights[cell]);
  }
}

}  // namespace wigner::accuracy
