#include "physics/findings.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>

namespace wigner {
namespace {

Index points_for(double length, double spacing) {
  constexpr double beyond_any_grid = 1e15;
  return static_cast<Index>(std::fmin(beyond_any_grid, std::ceil(length / spacing)));
}

std::string advice_of(std::monostate /*none*/) { return ""; }

std::string advice_of(const Widen& remedy) {
  return fmt::format(
      "; widen grid.{} to about min = {:.4g}, max = {:.4g} or more, with {} points to keep the "
      "spacing",
      name_of(remedy.axis), remedy.to.min, remedy.to.max, remedy.to.points);
}

std::string advice_of(const Refine& remedy) {
  const auto& [axis, to] = remedy;
  if (!to.conjugate_max)
    return fmt::format("; raise grid.{}.points to about {} or more", name_of(axis), to.points);
  return fmt::format(
      "; raise grid.{0}.conjugate_max to about {1:.3g} or more, and grid.{0}.points to {2}",
      name_of(axis), *to.conjugate_max, to.points);
}

std::string advice_of(const ShortenStep& remedy) {
  return fmt::format("; shorten the step to about {:.2g} or less", remedy.to);
}

}  // namespace

Widen widen(const Grid& grid, Axis axis, double min, double max) {
  return {axis,
          {min, max, points_for(max - min, grid[axis].spacing()), grid[axis].conjugate_max,
           grid[axis].topology}};
}

Refine refine(const Grid& grid, Axis axis, double wave_number) {
  AxisGrid to = grid[axis];
  to.points = std::max(to.points, points_for(to.max - to.min, std::numbers::pi / wave_number));
  if (to.conjugate_max) to.conjugate_max = wave_number;
  return {axis, to};
}

Finding weight_beyond(const std::string& table, double share, double time) {
  return {
      std::string(beyond_a_table) + table,
      fmt::format("the state leaves the range of the table {} at t = {:.6g}, with {:.2g} of its "
                  "weight; extend the table",
                  table, time, share)};
}

std::string describe(const Finding& finding) {
  const auto advice = [](const auto& remedy) { return advice_of(remedy); };
  return finding.text + std::visit(advice, finding.remedy) + finding.afterword;
}

}  // namespace wigner
