#include "app/converge/variations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/summary.hpp"
#include "core/decimal.hpp"

namespace wigner::converge {
namespace {

/// Even, and with no prime factor above 5. All propagators are quick on such a length.
bool is_smooth(Index points) {
  if (points % 2 != 0) return false;
  for (const Index prime : {2, 3, 5}) {
    while (points % prime == 0) points /= prime;
  }
  return points == 1;
}

// The error falls exponentially with the points, so a modest change leaves little of it.

Index more_than(Index points) {
  Index more = parts_of(5 * points, 4);
  while (!is_smooth(more)) ++more;
  return more;
}

Index fewer_than(Index points) {
  Index fewer = 15 * points / 16;
  while (!is_smooth(fewer)) --fewer;
  return fewer;
}

/// The points that both have stay where they are.
AxisGrid with_same_spacing(const AxisGrid& axis, Index points) {
  const Index added_below = (points - axis.points) / 2;
  const double min = axis.min - static_cast<double>(added_below) * axis.spacing();
  const double max = min + static_cast<double>(points) * axis.spacing();
  const double rounding = 1e-12 * (max - min);
  return {as_typed(min, rounding), as_typed(max, rounding), points, axis.conjugate_max};
}

AxisGrid with_same_box(AxisGrid axis, Index points) {
  if (axis.conjugate_max) {
    *axis.conjugate_max *= static_cast<double>(points) / static_cast<double>(axis.points);
  }
  axis.points = points;
  return axis;
}

AxisGrid finer_in_same_window(const AxisGrid& axis) {
  return {axis.min, axis.max, more_than(axis.points), axis.conjugate_max};
}

AxisGrid coarser(const AxisGrid& axis) { return with_same_box(axis, fewer_than(axis.points)); }
AxisGrid narrower(const AxisGrid& axis) { return with_same_spacing(axis, fewer_than(axis.points)); }

Variation on_each_axis(const Grid& grid, AxisGrid (*change)(const AxisGrid&),
                       std::string_view label, bool is_bound = false) {
  Grid changed = grid;
  std::vector<std::string> overrides;
  for (const Axis axis : grid.axes()) {
    changed[axis] = change(grid[axis]);
    overrides.push_back(override_of(axis, changed[axis]));
  }
  return {fmt::format("{} ({})", label, format_points(changed)), overrides, 1, is_bound};
}

/// Richardson: half the step leaves 2^-order of the error.
Variation half_step(const Description& description) {
  const Step every = std::min(most_steps, 2 * description.observables.every);
  return {"half the step",
          {fmt::format("time.step={}", description.timeline.step_size / 2),
           fmt::format("observables.every={}", every)},
          1 / (1 - std::ldexp(1, -description.order))};
}

}  // namespace

AxisGrid finer(const AxisGrid& axis) { return with_same_box(axis, more_than(axis.points)); }
AxisGrid wider(const AxisGrid& axis) { return with_same_spacing(axis, more_than(axis.points)); }

std::string override_of(Axis axis, const AxisGrid& grid) {
  const std::string window =
      grid.conjugate_max ? fmt::format(", conjugate_max = {}", *grid.conjugate_max) : "";
  return fmt::format("grid.{}={{ min = {}, max = {}, points = {}{} }}", name_of(axis), grid.min,
                     grid.max, grid.points, window);
}

Variation wider_on_finer_grid(const Grid& finer) {
  return on_each_axis(finer, wider, "a wider box on the finer grid");
}

std::vector<Variation> variations_for(Source source, const Description& description) {
  const Grid& grid = description.grid;
  if (source == Source::step) return {half_step(description)};
  if (source == Source::box) {
    return {on_each_axis(grid, wider, "a wider box"),
            on_each_axis(grid, narrower, "a narrower box", true)};
  }
  std::vector variations{on_each_axis(grid, finer, "a finer grid")};
  if (std::ranges::any_of(grid.values,
                          [](const AxisGrid& axis) { return axis.conjugate_max.has_value(); })) {
    variations.push_back(
        on_each_axis(grid, finer_in_same_window, "a finer grid with the same conjugate_max"));
  }
  variations.push_back(on_each_axis(grid, coarser, "a coarser grid", true));
  return variations;
}

}  // namespace wigner::converge
