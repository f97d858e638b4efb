#include "core/grid.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <numbers>

#include "support/decimal.hpp"

namespace wigner {

std::vector<double> AxisGrid::coordinates() const {
  // A set-up asks for the same few axes dozens of times, and `as_typed` is slow.
  thread_local std::map<std::tuple<double, double, Index>, std::vector<double>> known;
  if (known.size() > 2 * all_axes.size()) known.clear();
  std::vector<double>& values = known[{min, max, points}];
  if (!values.empty()) return values;
  // A symmetric box gets exactly symmetric points, and one that is meant to be 0 is exactly 0:
  // heaviside(x) and 1/x can tell the difference.
  const double rounding = std::numeric_limits<double>::epsilon() * std::max(-min, max);
  values.resize(points);
  for (Index j = 0; j < points; ++j) {
    const auto above = static_cast<long double>(j);
    const auto below = static_cast<long double>(points - j);
    const auto value = static_cast<double>((min * below + max * above) / (below + above));
    values[j] = j == 0 ? min : as_typed(value, rounding);
  }
  return values;
}

std::vector<double> AxisGrid::wave_numbers() const {
  const double lowest = 2 * std::numbers::pi / (max - min);
  std::vector<double> values(points);
  for (Index j = 1; 2 * j < points; ++j) {
    values[j] = lowest * static_cast<double>(j);
    values[points - j] = -values[j];
  }
  return values;
}

std::vector<double> AxisGrid::nyquist_waves() const {
  std::vector<double> values(points);
  if (points % 2 == 0) values[points / 2] = std::numbers::pi / spacing();
  return values;
}

double AxisGrid::highest_wave() const {
  return conjugate_max.value_or(std::numbers::pi / spacing());
}

Index AxisGrid::last_mode() const {
  const double modes_in_window = highest_wave() * (max - min) / (2 * std::numbers::pi);
  return std::min((points - 1) / 2, static_cast<Index>(modes_in_window));
}

std::span<const DegreeOfFreedom> Grid::freedoms() const {
  return std::span(all_freedoms).first(has(Axis::y) ? 2 : 1);
}

std::vector<Axis> Grid::axes() const {
  if (has(Axis::y)) return {all_axes.begin(), all_axes.end()};
  return {Axis::x, Axis::p_x};
}

GridIndex Grid::extents() const {
  GridIndex points;
  for (const Axis axis : all_axes) points[axis] = (*this)[axis].points;
  return points;
}

Index Grid::cells() const { return volume(extents()); }

Index Grid::cells(AxisRange axes) const {
  Index count = 1;
  for (const Axis axis : all_axes) {
    if (axes.contains(axis)) count *= (*this)[axis].points;
  }
  return count;
}

double Grid::cell_volume() const {
  double product = 1;
  for (const AxisGrid& axis : values) product *= axis.spacing();
  return product;
}

double Grid::bytes(std::size_t bytes_per_cell) const {
  auto product = static_cast<double>(bytes_per_cell);
  for (const AxisGrid& axis : values) product *= static_cast<double>(axis.points);
  return product;
}

std::string format_points(const Grid& grid) {
  std::string text;
  for (const Axis axis : grid.axes())
    text += (text.empty() ? "" : " x ") + std::to_string(grid[axis].points);
  return text;
}

double planck_area(const Grid& grid, const DegreeOfFreedom& freedom, double hbar) {
  const AxisGrid& momenta = grid[freedom.momentum];
  return momenta.is_discrete() ? grid[freedom.position].length() * momenta.spacing()
                               : 2 * std::numbers::pi * hbar;
}

double planck_volume(const Grid& grid, double hbar) {
  double volume = 1;
  for (const DegreeOfFreedom& freedom : grid.freedoms()) volume *= planck_area(grid, freedom, hbar);
  return volume;
}

AxisGrid momenta_of_ring(double least, double most, double period, double hbar) {
  constexpr double fewest = 9;
  const double spacing = std::numbers::pi * hbar / period;
  const double first = std::floor(least / spacing + 1e-6);
  const double needed = std::ceil(most / spacing - 1e-6) - first + 1;
  const double points = std::clamp(2 * std::floor(needed / 2) + 1, fewest, 1e15 + 1);
  const double min = first - std::floor((points - needed) / 2);
  return {min * spacing, (min + points) * spacing, static_cast<Index>(points), std::nullopt,
          Topology::discrete};
}

GridIndex unflatten(Index flat, const GridIndex& extents) {
  GridIndex index;
  for (const Axis axis : {Axis::p_y, Axis::p_x, Axis::y, Axis::x}) {
    index[axis] = flat % extents[axis];
    flat /= extents[axis];
  }
  return index;
}

Index volume(const GridIndex& extents) {
  Index product = 1;
  for (const Index extent : extents.values) product *= extent;
  return product;
}

}  // namespace wigner
