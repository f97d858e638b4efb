#include "simulation/accuracy/estimates.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/decimal.hpp"

namespace wigner::converge {
namespace {

// The error falls exponentially with the points, so a modest change leaves little of it.

Index more_than(Index points) {
  Index more = ceil_div(5 * points, 4);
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
  if (axis.is_periodic()) return axis;
  if (axis.is_discrete()) points += 1;  // It stays odd.
  const Index added_below = (points - axis.points) / 2;
  const double min = axis.min - static_cast<double>(added_below) * axis.spacing();
  const double max = min + static_cast<double>(points) * axis.spacing();
  const double rounding = 1e-12 * (max - min);
  return {as_typed(min, rounding), as_typed(max, rounding), points, axis.conjugate_max,
          axis.topology};
}

AxisGrid with_same_box(AxisGrid axis, Index points) {
  if (axis.is_discrete()) return axis;
  if (axis.conjugate_max) {
    *axis.conjugate_max *= static_cast<double>(points) / static_cast<double>(axis.points);
  }
  axis.points = points;
  return axis;
}

AxisGrid finer_in_same_window(const AxisGrid& axis) {
  AxisGrid next = with_same_box(axis, more_than(axis.points));
  next.conjugate_max = axis.conjugate_max;
  return next;
}

AxisGrid coarser(const AxisGrid& axis) { return with_same_box(axis, fewer_than(axis.points)); }
AxisGrid narrower(const AxisGrid& axis) { return with_same_spacing(axis, fewer_than(axis.points)); }

Variation on_each_axis(Description run, AxisGrid (*change)(const AxisGrid&), std::string_view label,
                       bool is_bound = false) {
  for (const Axis axis : run.grid.axes()) run.grid[axis] = change(run.grid[axis]);
  return {fmt::format("{} ({})", label, format_points(run.grid)), run, 1, is_bound};
}

/// Richardson: half the step leaves 2^-order of the error.
Variation half_step(Description run) {
  run.timeline = {run.timeline.end, 2 * run.timeline.steps, run.timeline.start};
  run.observables.every = std::min(most_steps, 2 * run.observables.every);
  return {"half the step", run, 1 / (1 - std::ldexp(1, -run.order))};
}

double larger(double a, double b) { return std::isnan(b) ? b : std::max(a, b); }

}  // namespace

AxisGrid finer(const AxisGrid& axis) { return with_same_box(axis, more_than(axis.points)); }
AxisGrid wider(const AxisGrid& axis) { return with_same_spacing(axis, more_than(axis.points)); }

Variation wider_on_finer_grid(const Description& finer) {
  return on_each_axis(finer, wider, "a wider box on the finer grid");
}

std::vector<Variation> variations_for(Source source, const Description& description) {
  if (source == Source::step) return {half_step(description)};
  if (source == Source::box) {
    return {on_each_axis(description, wider, "a wider box"),
            on_each_axis(description, narrower, "a narrower box", true)};
  }
  std::vector variations{on_each_axis(description, finer, "a finer grid")};
  if (std::ranges::any_of(description.grid.values,
                          [](const AxisGrid& axis) { return axis.conjugate_max.has_value(); })) {
    variations.push_back(on_each_axis(description, finer_in_same_window,
                                      "a finer grid with the same conjugate_max"));
  }
  variations.push_back(on_each_axis(description, coarser, "a coarser grid", true));
  return variations;
}

double largest_size(const std::vector<double>& values) {
  double largest = 0;
  for (const double value : values) largest = larger(largest, std::abs(value));
  return largest;
}

bool is_mean_square(const std::string& name) {
  const auto is_that_of = [&](Axis axis) { return name == fmt::format("mean_{}2", name_of(axis)); };
  return std::ranges::any_of(all_axes, is_that_of);
}

Estimate::Estimate(Source from, Variation by, const Records& reference, Records varied)
    : source(from),
      variation(std::move(by)),
      records(std::move(varied)),
      errors(records.values.size()) {
  for (std::size_t series = 0; series < errors.size(); ++series) {
    for (std::size_t row = 0; row < records.values[series].size(); ++row) {
      const double difference = reference.values[series].at(row) - records.values[series][row];
      errors[series] = larger(errors[series], variation.factor * std::abs(difference));
    }
  }
}

bool would_ring(const Estimate& of_points, const Estimate& of_step,
                const std::vector<Quantity>& quantities) {
  if (of_points.variation.is_bound) return false;
  for (std::size_t series = 0; series < quantities.size(); ++series) {
    const double rounding = 1e-10 * largest_size(of_points.records.values[series]);
    if (is_mean_square(quantities[series].name) &&
        of_points.errors[series] > std::max(rounding, of_step.errors[series] / 10)) {
      return true;
    }
  }
  return false;
}

}  // namespace wigner::converge
