#include <numbers>
#include <ranges>

#include "core/expression/bounds.hpp"
#include "core/expression/evaluator.hpp"
#include "core/expression/sampling.hpp"
#include "observables/health/grid_monitor.hpp"

namespace wigner {
namespace {

/// The largest value on at most this many points of the grid, at this many times of the run.
double largest_sample(const Expression& speed, AxisRange axes, const Description& description,
                      Index most_cells, int times) {
  Grid grid = description.grid;
  const Index most_on_an_axis =
      grid.has(Axis::y) ? std::llround(std::sqrt(most_cells)) : most_cells;
  for (AxisGrid& axis : grid.values) axis.points = std::min(axis.points, most_on_an_axis);

  LineEvaluator evaluator({&speed, 1}, grid, axes.first, grid[axes.first].points);
  double largest = 0;
  for (int sample = 0; sample < times; ++sample) {
    // These times fill the run evenly, and keep in step with no period.
    const double time = description.timeline.time_at(std::fmod(sample * std::numbers::phi, 1));
    for (GridIndex line; line[axes.last] < grid[axes.last].points; ++line[axes.last]) {
      evaluator.evaluate(line, time);
      for (const double value : evaluator[0]) largest = std::max(largest, value);
    }
  }
  return largest;
}

/// This comes before a grid is known to fit the memory, so it takes bounded time on any.
double top_of(const Expression& speed, const Description& description) {
  if (speed.variables().meets(variables_of(position_axes)) &&
      speed.variables().meets(variables_of(momentum_axes)))
    return 2 * largest_on(speed, points_within(description.region(), 1024));
  const AxisRange axes =
      speed.variables().meets(variables_of(position_axes)) ? position_axes : momentum_axes;
  if (!speed.variables().contains(Variable::time)) {
    return largest_sample(speed, axes, description, 1 << 18, 1);
  }
  return 2 * std::max(largest_sample(speed, axes, description, 1 << 14, 8),
                      largest_sample(speed, axes, description, 64, 2048));
}

}  // namespace

Speeds::Speeds(Axis axis, std::span<const Flow> flows, const Description& description) {
  for (const Flow& flow : std::views::reverse(flows)) {
    if (flow.axis != axis || flow.contracts) continue;
    local = compose(Operation::abs, {flow.factor * flow.weight});
    top += top_of(local, description);
  }
  const auto range_of = [&](Variable variable) -> Interval {
    if (variable == Variable::time) return {description.timeline.start, description.timeline.end};
    const AxisGrid& box = description.grid[axis_of(variable)];
    return {box.min, box.max};
  };
  bound = local.variables().contains(Variable::time) ? bounds_of(local, range_of).most : top;
}

}  // namespace wigner
