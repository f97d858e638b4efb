#include "propagators/initial_state.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include "core/errors.hpp"
#include "core/expression/evaluator.hpp"
#include "core/expression/functions.hpp"

namespace wigner {
namespace {

// Heights of the state, or of its spectrum, as fractions of the peak.
constexpr double noticeable_height = 1e-4;  // Above this at an edge, there is a warning.
constexpr double negligible_height = 1e-8;  // The remedy brings it down to this.

/// A grid on which the sum of the state is off by more than this factor has missed it.
constexpr double largest_misfit = 10;

/// The profile exp(-u/2) L_n(u) is its own Fourier transform. So both the state, in units of
/// sigma, and its spectrum, in units of 1/sigma, stay below `height` beyond this radius.
double reach(int level, double height) {
  constexpr double increment = 0.01;
  double radius = std::sqrt(4.0 * level + 2);  // The classical turning point.
  while (std::abs(functions::laguerre(level, radius * radius)) > height) radius += increment;
  return radius;
}

void check_axis(const Packet& packet, int level, Axis axis, const AxisGrid& grid,
                std::vector<std::string>& warnings) {
  const double center = packet.center[axis];
  const double sigma = packet.sigma[axis];
  const double needed = reach(level, noticeable_height);
  const double ample = reach(level, negligible_height);

  if (center - needed * sigma < grid.min || center + needed * sigma > grid.max) {
    warnings.push_back(fmt::format(
        "the box cuts off the initial state on {0}; widen grid.{0} to about min = {1:.3g}, "
        "max = {2:.3g}",
        name_of(axis), std::min(grid.min, center - ample * sigma),
        std::max(grid.max, center + ample * sigma)));
  }
  const double resolved = sigma * std::numbers::pi / grid.spacing();
  if (resolved < needed) {
    warnings.push_back(
        fmt::format("the spacing {1:.3g} of {0} is too coarse for the initial state, which needs "
                    "about {2:.3g}; "
                    "raise grid.{0}.points to about {3:.5g}, or narrow grid.{0}",
                    name_of(axis), grid.spacing(), sigma * std::numbers::pi / ample,
                    std::ceil(static_cast<double>(grid.points) * ample / resolved)));
  }
}

/// The factor of W for one degree of freedom, with integral 1 over the whole plane.
Expression factor_of(const Packet& packet, const Freedom& freedom) {
  const auto parameter = [](std::string_view name, Axis axis, double value) {
    return Expression::parameter(fmt::format("{} {}", name, name_of(axis)), value);
  };
  Expression u = 0;
  for (const Axis axis : {freedom.position, freedom.momentum}) {
    const Expression offset = (coordinate(axis) - parameter("center", axis, packet.center[axis])) /
                              parameter("sigma", axis, packet.sigma[axis]);
    u = u + offset * offset;
  }
  const int level = packet.level[freedom.index];
  const double area =
      2 * std::numbers::pi * packet.sigma[freedom.position] * packet.sigma[freedom.momentum];
  return parameter("peak", freedom.position, (level % 2 == 0 ? 1 : -1) / area) *
         compose(Operation::laguerre, {parameter("level", freedom.position, level), u});
}

double weight_on_grid(const Expression& factor, const Freedom& freedom, const Grid& grid) {
  const auto& [index, q, p] = freedom;
  LineEvaluator evaluator({&factor, 1}, grid, p, grid[p].points);
  double sum = 0;
  for (GridIndex at; at[q] < grid[q].points; ++at[q]) {
    evaluator.evaluate(at, 0);
    sum += std::accumulate(evaluator[0].begin(), evaluator[0].end(), 0.0);
  }
  return sum * grid[q].spacing() * grid[p].spacing();
}

}  // namespace

InitialState make_initial_state(const Packet& packet, const Grid& grid, double hbar) {
  InitialState state{.w = 1, .warnings = {}};
  for (const Freedom& freedom : freedoms) {
    const auto& [index, q, p] = freedom;
    check_axis(packet, packet.level[index], q, grid[q], state.warnings);
    check_axis(packet, packet.level[index], p, grid[p], state.warnings);

    const Expression factor = factor_of(packet, freedom);
    const double weight = weight_on_grid(factor, freedom, grid);
    if (!std::isfinite(weight) || weight < 1 / largest_misfit || weight > largest_misfit) {
      std::string message =
          fmt::format("the grid of {} and {} misses the initial state", name_of(q), name_of(p));
      for (const std::string& cause : state.warnings) message += "\n    " + cause;
      throw KeyError("initial", message);
    }
    const std::string name = fmt::format("weight {}", name_of(q));
    state.w = state.w * (factor / Expression::parameter(name, weight));

    // The margin lets through a pure state whose widths are typed with four digits.
    const double product = packet.sigma[q] * packet.sigma[p];
    if (product < (1 - 1e-3) * hbar / 2) {
      state.warnings.push_back(fmt::format(
          "the initial state breaks the uncertainty relation, so it is no quantum state: the "
          "widths of {0} and {1} multiply to {2:.4g}, below hbar/2; raise initial.sigma.{1} to "
          "{3:.4g} or leave it out",
          name_of(q), name_of(p), product, hbar / (2 * packet.sigma[q])));
    }
  }
  return state;
}

}  // namespace wigner
