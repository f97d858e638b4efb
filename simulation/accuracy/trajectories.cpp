// With two freedoms a pilot is costly, and classical paths foresee most of what it would find.

#include <numbers>

#include "core/expression/sampling.hpp"
#include "physics/preparation.hpp"
#include "simulation/accuracy/grids.hpp"

namespace wigner::accuracy {
namespace {

constexpr std::size_t paths = 256;
constexpr double most_steps_to_take = 400;

/// On the ellipsoid within the box, by Hopf's coordinates of the sphere.
Points rim_of(const Region& box) {
  constexpr double turn = 2 * std::numbers::pi;
  Points points{paths, {}, std::vector(paths, box.time.least)};
  for (std::size_t n = 0; n < paths; ++n) {
    const double share = std::clamp(1.2 * quasi_random(n, 0) - 0.1, 0.0, 1.0);
    for (const auto& [index, q, p] : all_freedoms) {
      const double radius = std::sqrt(index == 0 ? share : 1 - share) / 2;
      const double angle = turn * quasi_random(n, 1 + index);
      points.coordinates[q].push_back(box.axes[q].at(0.5 + radius * std::cos(angle)));
      points.coordinates[p].push_back(box.axes[p].at(0.5 + radius * std::sin(angle)));
    }
  }
  return points;
}

}  // namespace

Grid holding_trajectories(const Description& description, double steps) {
  Grid grid = description.grid;
  const Description run = prepared(description);
  if (!run.environment.absorption.vanishes() || run.preparation->has_smoothed_jumps ||
      !run.accuracy.left_out.grid())
    return grid;
  PerAxis<Expression> speeds;
  for (const Flow& flow : flows_of(run))
    speeds[flow.axis] = speeds[flow.axis] + flow.factor * flow.weight;

  // Leapfrog steps, four for each of a pilot.
  const double step = run.timeline.duration() / (4 * steps);
  Region reached = run.region();
  Points points = rim_of(reached);
  const auto move = [&](AxisRange axes, double duration) {
    for (const Axis axis : {axes.first, axes.last}) {
      const std::vector<double> speed = evaluate_on(speeds[axis], points);
      for (std::size_t n = 0; n < paths; ++n) {
        const double place = points.coordinates[axis][n] += duration * speed[n];
        if (std::isfinite(place)) reached.axes[axis] = reached.axes[axis].hull({place, place});
      }
    }
  };
  for (int n = 0; n < std::min(4 * steps, most_steps_to_take); ++n) {
    move(momentum_axes, n == 0 ? step / 2 : step);
    move(position_axes, step);
    points.times.assign(paths, run.timeline.start + (n + 1) * step);
  }
  for (const Axis axis : all_axes) {
    const LeftOut::OfAxis& left_out = run.accuracy.left_out.axes[axis];
    auto [span, wave] = extent_of(grid[axis]);
    // A path may run away where the state has no weight.
    const Interval limits{span.at(-1), span.at(2)};
    if (left_out.min) span.least = std::max(reached.axes[axis].least, limits.least);
    if (left_out.max) span.most = std::min(reached.axes[axis].most, limits.most);
    grid[axis] = axis_holding({span, wave}, grid[axis]);
  }
  return grid;
}

}  // namespace wigner::accuracy
