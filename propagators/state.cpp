#include "propagators/state.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

namespace wigner {

Index marginal_cells(const Grid& grid) {
  if (!grid.has(Axis::y)) return 0;
  return grid.cells() / std::min(grid[Axis::x].points, grid[Axis::y].points);
}

Index projection_sums(const Grid& grid) {
  Index count = LocalState::sums_of_a_plane * grid.cells(position_axes);
  if (!grid.has(Axis::y)) return count;
  for (const auto& [first, second] : projection_axes) {
    if (!position_axes.contains(second)) count += grid[first].points * grid[second].points;
  }
  return count;
}

void State::expect_size(double size) {
  const bool needs_unit = precision_ == Precision::float32 && std::isnormal(size);
  unit_ = needs_unit ? std::ldexp(1, std::ilogb(size)) : 1;
}

void State::fill(const Expression& w) {
  expect_size(fill_cells(w, 1) / static_cast<double>(grid_.cells()));
  if (unit_ != 1) fill_cells(w, 1 / unit_);
}

void State::fill_from_modes(const ComplexExpression& modes) {
  unit_ = 1;
  fill_cells_from_modes(modes);
}

void State::combine(double weight, const State& other, double other_weight) {
  if (other.precision_ != precision_) throw std::logic_error("these states differ in precision");
  weight *= unit_;
  other_weight *= other.unit_;
  expect_size(std::max(std::abs(weight), std::abs(other_weight)));
  combine_cells(weight / unit_, other, other_weight / unit_);
}

void State::assign(const State& other, double unit) {
  fill_cells(0, 1);  // New memory may hold NaN.
  combine_cells(0, other, other.unit_ / unit);
  unit_ = unit;
}

void State::write(Index first_cell, std::span<const double> values) {
  require_cells(first_cell, std::ssize(values));
  const std::size_t size = real_bytes(precision_);
  if (precision_ == Precision::float64) {
    write_bytes(first_cell * size, values.size() * size, values.data());
    return;
  }
  std::vector<float> narrowed(values.size());
  std::ranges::transform(values, narrowed.begin(),
                         [&](double w) { return static_cast<float>(w / unit_); });
  write_bytes(first_cell * size, values.size() * size, narrowed.data());
}

void State::read(Index first_cell, std::span<double> values) {
  if (precision_ == Precision::float64) {
    copy_out(first_cell, std::ssize(values), values.data());
    return;
  }
  std::vector<float> narrow(values.size());
  copy_out(first_cell, std::ssize(values), narrow.data());
  widen(narrow.data(), unit_, values);
}

void State::copy_out(Index first_cell, Index count, void* destination) {
  require_cells(first_cell, count);
  read_bytes(first_cell * real_bytes(precision_), count * real_bytes(precision_), destination);
}

CellSums LocalState::project() {
  const auto [x_points, y_points, rows, columns] = grid().extents().values;
  const Index planes = x_points * y_points;
  sum_planes();

  std::array<Index, projection_axes.size()> starts{};
  Index end = sums_of_a_plane * planes;
  const auto project_on = [&](Axis first, Axis second, const AxisSum& shape) {
    sum_marginal(shape, end);
    starts[projection_of(first, second)] = end;
    end += shape.outer * shape.inner;
  };
  if (grid().has(Axis::y)) {
    form_marginal({x_points, y_points, rows * columns});  // Over y.
    project_on(Axis::x, Axis::p_x, {x_points * rows, columns, 1});
    project_on(Axis::x, Axis::p_y, {x_points, rows, columns});
    project_on(Axis::p_x, Axis::p_y, {1, x_points, rows * columns});

    form_marginal({1, x_points, y_points * rows * columns});  // Over x.
    project_on(Axis::y, Axis::p_x, {y_points * rows, columns, 1});
    project_on(Axis::y, Axis::p_y, {y_points, rows, columns});
  }

  const double* const gathered = gathered_sums();
  const auto over_planes = [&](Index kind) {
    return unit() * std::accumulate(gathered + kind * planes, gathered + (kind + 1) * planes, 0.0);
  };
  CellSums sums{.planes = {},
                .total = over_planes(0),
                .negative = over_planes(1),
                .square = unit() * over_planes(2)};
  for (const auto& [first, second] : projections_on(grid())) {
    std::vector<double>& plane = sums.planes[projection_of(first, second)];
    plane.resize(grid()[first].points * grid()[second].points);
    if (grid().has(Axis::y)) {
      const double* sum = gathered + starts[projection_of(first, second)];
      for (double& value : plane) value = unit() * *sum++;
    } else {
      read(0, plane);
    }
  }
  return sums;
}

double State::overlap(const State& other) {
  const std::vector<double> sums = sum_products(other);
  return std::accumulate(sums.begin(), sums.end(), 0.0) * (unit_ * grid_.cell_volume()) *
         other.unit_;
}

void State::require_cells(Index first_cell, Index count) const {
  if (first_cell < 0 || first_cell + count > grid_.cells()) {
    throw std::logic_error("these cells lie outside the grid");
  }
}

}  // namespace wigner
