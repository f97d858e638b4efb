#include "propagators/state.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace wigner {

Index marginal_cells(const Grid& grid) {
  if (!grid.has(Axis::y)) return 0;
  return grid.cells() / std::min(grid[Axis::x].points, grid[Axis::y].points);
}

void State::write(Index first_cell, std::span<const Real> values) {
  require_cells(first_cell, values.size());
  write_cells(first_cell, values);
}

void State::read(Index first_cell, std::span<Real> values) {
  require_cells(first_cell, values.size());
  read_cells(first_cell, values);
}

CellSums State::project() {
  CellSums sums;
  const auto plane = [&](Axis first, Axis second) -> std::vector<double>& {
    return sums.planes[projection_of(first, second)];
  };
  const auto [x_points, y_points, rows, columns] = grid_.extents().values;

  const std::vector<double> by_plane = sum_planes();
  const auto totals = by_plane.begin();
  const auto negative_parts = totals + x_points * y_points;
  const auto squares = negative_parts + x_points * y_points;
  sums.total = std::accumulate(totals, negative_parts, 0.0);
  sums.negative = std::accumulate(negative_parts, squares, 0.0);
  sums.square = std::accumulate(squares, by_plane.end(), 0.0);

  if (!grid_.has(Axis::y)) {
    plane(Axis::x, Axis::p_x).resize(grid_.cells());
    read(0, plane(Axis::x, Axis::p_x));
    return sums;
  }
  plane(Axis::x, Axis::y).assign(totals, negative_parts);

  form_marginal({x_points, y_points, rows * columns});  // Over y.
  plane(Axis::x, Axis::p_x) = sum_marginal({x_points * rows, columns, 1});
  plane(Axis::x, Axis::p_y) = sum_marginal({x_points, rows, columns});
  plane(Axis::p_x, Axis::p_y) = sum_marginal({1, x_points, rows * columns});

  form_marginal({1, x_points, y_points * rows * columns});  // Over x.
  plane(Axis::y, Axis::p_x) = sum_marginal({y_points * rows, columns, 1});
  plane(Axis::y, Axis::p_y) = sum_marginal({y_points, rows, columns});
  return sums;
}

void State::require_cells(Index first_cell, std::size_t count) const {
  if (first_cell < 0 || first_cell + static_cast<Index>(count) > grid_.cells()) {
    throw std::logic_error("these cells lie outside the grid");
  }
}

}  // namespace wigner
