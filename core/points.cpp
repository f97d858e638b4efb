#include "core/points.hpp"

#include <fmt/format.h>

#include "core/expression/evaluator.hpp"
#include "core/shifts.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace wigner {
namespace {

KeyError not_finite_where_shifted(const std::string& key, std::string_view subject,
                                  const std::string& point, const Grid& grid, double hbar,
                                  AxisRange axes) {
  return {key, fmt::format("{} is not finite at {}; {}. Make it finite there, with max, min or "
                           "condition ? a : b, or {}",
                           subject, point, describe_reach(grid, hbar, axes), shorter_reach(axes))};
}

}  // namespace

PerAxis<double> point_at(const GridIndex& index, const Grid& grid) {
  PerAxis<double> point;
  for (const Axis axis : all_axes) point[axis] = grid[axis].coordinates()[index[axis]];
  return point;
}

std::string describe_point(const Expression& expression, const PerAxis<double>& point,
                           double time) {
  std::string text;
  const auto append = [&](Variable variable, std::string_view name, double value) {
    if (!expression.variables().contains(variable)) return;
    text += fmt::format("{}{} = {:.6g}", text.empty() ? "" : ", ", name, value);
  };
  for (const Axis axis : all_axes) append(coordinate(axis), name_of(axis), point[axis]);
  append(Variable::time, "t", time);
  return text.empty() ? "every point" : text;
}

void require_finite_on_grid(const Expression& expression, const std::string& key,
                            std::string_view subject, const Grid& grid, double time) {
  const std::optional<GridIndex> index = find_non_finite(expression, grid, time);
  if (!index) return;
  throw KeyError(key,
                 fmt::format("{} is not finite at {}; guard it with condition ? a : b, or if it is "
                             "singular there, soften it as in 1/sqrt(x^2 + a^2)",
                             subject, describe_point(expression, point_at(*index, grid), time)));
}

void require_finite_where_shifted(const Expression& expression, const std::string& key,
                                  std::string_view subject, const Grid& grid, double hbar,
                                  AxisRange axes, double time) {
  // The wave numbers come in both signs, so this covers the shifts with the minus sign too.
  const std::optional<GridIndex> index =
      find_non_finite(substitute(expression, shift(grid, hbar, axes, +1)), grid, time);
  if (!index) return;

  PerAxis<double> point = point_at(*index, grid);
  for (const Axis axis : {axes.first, axes.last}) {
    const AxisGrid& partner = grid[partner_of(axis)];
    const double wave = partner.wave_numbers()[(*index)[partner_of(axis)]];
    point[axis] += hbar / 2 * wave;
  }
  throw not_finite_where_shifted(key, subject, describe_point(expression, point, time), grid, hbar,
                                 axes);
}

void require_finite_shifted_mean(const Expression& expression, const std::string& key,
                                 std::string_view subject, const Grid& grid, double hbar,
                                 AxisRange axes) {
  require_finite_on_grid(expression, key, subject, grid);
  require_finite_where_shifted(expression, key, subject, grid, hbar, axes);

  // The Nyquist shifts are the longest, so the corners of the sampled region stand for them.
  Grid corners = sampled_region(grid, hbar, axes);
  for (const Axis axis : grid.axes()) {
    AxisGrid& ends = corners[axis];
    const double width = ends.max - ends.spacing() - ends.min;
    if (axes.contains(axis)) ends = {ends.min, ends.min + 2 * width, 2};
  }
  if (const auto index = find_non_finite(expression, corners, 0)) {
    throw not_finite_where_shifted(
        key, subject, describe_point(expression, point_at(*index, corners)), grid, hbar, axes);
  }
}

std::string describe_reach(const Grid& grid, double hbar, AxisRange axes) {
  std::vector<std::string> reaches;
  for (const Axis axis : grid.axes()) {
    if (!axes.contains(axis)) continue;
    reaches.push_back(fmt::format("{:.3g} in {}", reach(grid, hbar, axis), name_of(axis)));
  }
  return "it is sampled between the grid points and beyond the box, by up to " +
         format_list(reaches, "and");
}

std::string shorter_reach(AxisRange axes) {
  return fmt::format(
      "shorten that reach, which is hbar/2 times conjugate_max, by setting that key "
      "on the {} axes of [grid]",
      axes == position_axes ? "momentum" : "position");
}

}  // namespace wigner
