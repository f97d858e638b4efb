// With two freedoms a pilot is costly, and classical paths foresee most of what it would find.

#include <numbers>
#include <numeric>
#include <random>

#include "core/expression/sampling.hpp"
#include "physics/preparation.hpp"
#include "simulation/accuracy/grids.hpp"

namespace wigner::accuracy {
namespace {

/// The first paths start on the rim of the state. The others start at its centre and diffuse.
constexpr std::size_t on_the_rim = 192;
constexpr std::size_t paths = 256;
constexpr double most_steps_to_take = 400;

/// The rim is the ellipsoid within the box, in Hopf's coordinates of the sphere.
Points starts_in(const Region& box) {
  constexpr double turn = 2 * std::numbers::pi;
  Points points{paths, {}, std::vector(paths, box.time.least)};
  for (std::size_t n = 0; n < paths; ++n) {
    const double share = std::clamp(1.2 * quasi_random(n, 0) - 0.1, 0.0, 1.0);
    for (const auto& [index, q, p] : all_freedoms) {
      const double radius = n < on_the_rim ? std::sqrt(index == 0 ? share : 1 - share) / 2 : 0;
      const double angle = turn * quasi_random(n, 1 + index);
      points.coordinates[q].push_back(box.axes[q].at(0.5 + radius * std::cos(angle)));
      points.coordinates[p].push_back(box.axes[p].at(0.5 + radius * std::sin(angle)));
    }
  }
  return points;
}

/// The tails of the state and of the diffusion are Gaussian, so their widths add as squares.
void add_reach(const std::vector<double>& places, double first_radius, Interval& reached) {
  constexpr double deviations = 4.5;
  constexpr double count = paths - on_the_rim;
  const auto diffused = std::span(places).subspan(on_the_rim);
  const double mean = std::reduce(diffused.begin(), diffused.end()) / count;
  double variance = 0;
  for (const double place : diffused) variance += (place - mean) * (place - mean) / count;
  const auto [least, most] = std::ranges::minmax(std::span(places).first(on_the_rim));
  const double margin = std::hypot(first_radius, deviations * std::sqrt(variance)) - first_radius;
  // A path may run away where the state has no weight.
  const double limit = 3 * first_radius;
  const Interval span{std::max(least, mean - limit) - margin,
                      std::min(most, mean + limit) + margin};
  if (span.is_finite()) reached = reached.hull(span);
}

double diffusion_along(Axis axis, double time, const Description& run,
                       const LinearParts& of_jumps) {
  const auto now = [&](const Expression& rate) {
    return substitute(rate, {{Variable::time, time}}).value();
  };
  double diffusion = now(run.environment.diffusion[axis]);
  for (const LinearPart& part : of_jumps)
    diffusion += now(part.factor) * part.diffusion[axis][axis];
  return diffusion;
}

}  // namespace

Grid holding_trajectories(const Description& description, double steps) {
  Grid grid = description.grid;
  const Description run = prepared(description);
  if (!run.environment.absorption.vanishes() || run.preparation.has_smoothed_jumps ||
      !run.accuracy.left_out.grid() || !run.events.empty() || run.mean_field)
    return grid;
  PerAxis<Expression> speeds;
  for (const Flow& flow : flows_of(run))
    speeds[flow.axis] = speeds[flow.axis] + flow.factor * flow.weight;
  const LinearParts of_jumps = flow_of_linear_jumps(run);
  std::vector<Tape> tapes;
  tapes.reserve(all_axes.size());
  for (const Axis axis : all_axes) tapes.emplace_back(std::span(&speeds[axis], 1));

  // Leapfrog steps, three for each of a pilot.
  const double step = run.timeline.duration() / (3 * steps);
  Region reached = run.region();
  Points points = starts_in(reached);
  std::mt19937_64 signs;  // Its seed is fixed.
  const auto move = [&](AxisRange axes, double duration) {
    for (const Axis axis : {axes.first, axes.last}) {
      std::vector<double>& places = points.coordinates[axis];
      const std::vector<double> speed = evaluate_on(tapes[static_cast<std::size_t>(axis)], points);
      for (std::size_t n = 0; n < paths; ++n) places[n] += duration * speed[n];
      const double diffusion = diffusion_along(axis, points.times.front(), run, of_jumps);
      const double jump = std::sqrt(2 * diffusion * duration);
      std::uint64_t bits = signs();
      for (std::size_t n = on_the_rim; n < paths; ++n, bits /= 2)
        places[n] += bits % 2 == 0 ? jump : -jump;
      add_reach(places, run.grid[axis].length() / 2, reached.axes[axis]);
    }
  };
  for (int n = 0; n < std::min(3 * steps, most_steps_to_take); ++n) {
    move(momentum_axes, n == 0 ? step / 2 : step);
    move(position_axes, step);
    points.times.assign(paths, run.timeline.start + (n + 1) * step);
  }
  for (const Axis axis : all_axes) {
    const LeftOut::OfAxis& left_out = run.accuracy.left_out.axes[axis];
    auto [span, wave] = extent_of(grid[axis]);
    // The centre itself may run away.
    const Interval limits{span.at(-3), span.at(4)};
    if (left_out.min) span.least = std::max(reached.axes[axis].least, limits.least);
    if (left_out.max) span.most = std::min(reached.axes[axis].most, limits.most);
    grid[axis] = axis_holding({span, wave}, grid[axis]);
  }
  return grid;
}

}  // namespace wigner::accuracy
