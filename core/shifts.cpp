#include "core/shifts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace wigner {
namespace {

Expression windowed(const Grid& grid, Axis axis, Variable wave) {
  return compose(Operation::choose, {inside_window(grid, axis), wave, 0});
}

/// As `shift`, and a Nyquist mode shifts too, with the sign that is given for its freedom.
Substitution shift_with_nyquist(const Grid& grid, double hbar, AxisRange axes, double sign,
                                const Pair& nyquist_signs) {
  const Expression half_hbar = Expression::parameter("hbar/2", hbar / 2);
  Substitution moved;
  for (const auto& [index, q, p] : grid.freedoms()) {
    const Axis axis = axes.contains(q) ? q : p;
    const Axis partner = partner_of(axis);
    const Expression by =
        sign * (half_hbar * windowed_wave(grid, partner)) +
        nyquist_signs[index] * (half_hbar * windowed(grid, partner, nyquist_wave(partner)));
    moved.emplace_back(coordinate(axis), coordinate(axis) + by);
  }
  return moved;
}

}  // namespace

Expression inside_window(const Grid& grid, Axis axis) {
  if (!grid[axis].conjugate_max) return 1;
  // A window that is typed to end on a mode keeps it.
  const Expression edge = Expression::parameter(fmt::format("window {}", name_of(axis)),
                                                grid[axis].highest_wave() * (1 + 1e-12));
  const Expression size = compose(Operation::abs, {wave_number(axis)}) + nyquist_wave(axis);
  return compose(Operation::less_equal, {size, edge});
}

Expression windowed_wave(const Grid& grid, Axis axis) {
  return windowed(grid, axis, wave_number(axis));
}

Substitution shift(const Grid& grid, double hbar, AxisRange axes, double sign) {
  return shift_with_nyquist(grid, hbar, axes, sign, {0, 0});
}

Expression shifted_difference(const Expression& f, const Grid& grid, double hbar, AxisRange axes) {
  return substitute(f, shift(grid, hbar, axes, +1)) - substitute(f, shift(grid, hbar, axes, -1));
}

std::array<ComplexExpression, 2> from_both_sides(const ComplexExpression& f, const Grid& grid,
                                                 double hbar, AxisRange axes) {
  const double left = axes == position_axes ? -1 : 1;
  return {substitute(f, shift(grid, hbar, axes, left)),
          substitute(f, shift(grid, hbar, axes, -left))};
}

Expression shifted_mean(const Expression& f, const Grid& grid, double hbar, AxisRange axes) {
  if (f.variables().empty()) return f;
  Expression sum = 0;
  for (const double sign : {+1, -1}) {
    const auto sample = [&](double for_x, double for_y) {
      return substitute(f, shift_with_nyquist(grid, hbar, axes, sign, {for_x, for_y}));
    };
    sum = sum + ((sample(+1, +1) + sample(+1, -1)) + (sample(-1, +1) + sample(-1, -1)));
  }
  return sum / 8;
}

double reach(const Grid& grid, double hbar, Axis axis) {
  const AxisGrid& partner = grid[partner_of(axis)];
  double highest = 0;
  for (const auto& waves : {partner.wave_numbers(), partner.nyquist_waves()}) {
    for (const double wave : waves) {
      if (wave <= partner.highest_wave() * (1 + 1e-12)) highest = std::max(highest, wave);
    }
  }
  return hbar / 2 * highest;
}

Grid sampled_region(const Grid& grid, double hbar, AxisRange axes) {
  const double most_intervals = grid.has(Axis::y) ? 2048 : 1 << 20;
  Grid region = grid;
  for (const Axis axis : grid.axes()) {
    if (!axes.contains(axis)) continue;
    const double first = grid[axis].min - reach(grid, hbar, axis);
    const double last = grid[axis].max - grid[axis].spacing() + reach(grid, hbar, axis);
    const double intervals =
        std::min(most_intervals, std::ceil((last - first) / grid[axis].spacing()));
    region[axis] = {first, last + (last - first) / intervals, static_cast<Index>(intervals) + 1};
  }
  return region;
}

}  // namespace wigner
