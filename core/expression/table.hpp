#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/expression/bounds.hpp"

namespace wigner {

/// A function of one or two arguments: the cubic spline through values on a grid of points, whose
/// third derivative is continuous at the second point and at the last but one.
class Table {
 public:
  static constexpr std::size_t fewest_points = 4;
  static constexpr std::size_t most_values = 10'000'000;

  /// The points of each argument rise. The values have the last argument fastest.
  Table(std::string name, std::vector<std::vector<double>> points, std::span<const double> values);

  /// Two tables in one expression differ in it.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::vector<std::vector<double>>& points() const { return points_; }
  [[nodiscard]] std::vector<double> values() const;
  /// As `functions::spline` reads them.
  [[nodiscard]] const std::vector<double>& array() const { return array_; }
  [[nodiscard]] int form() const { return form_; }

  /// Of its values at the points and the corners, so it may miss a slight overshoot between points.
  [[nodiscard]] Interval bounds_on(const Interval& a, const Interval& b) const;

 private:
  void add_axis(std::size_t axis);
  [[nodiscard]] std::size_t columns() const { return points_.size() == 1 ? 1 : points_[1].size(); }
  [[nodiscard]] double value_at(std::size_t row, std::size_t column) const;
  [[nodiscard]] Interval bounds_in_row(std::size_t row, std::size_t first, std::size_t end) const;

  std::string name_;
  std::vector<std::vector<double>> points_;
  std::vector<double> array_;
  std::size_t start_of_values_ = 0;
  int form_ = 0;
  std::vector<Interval> bounds_of_blocks_;  ///< Of runs of values, which make `bounds_on` quick.
};

/// For the leaf of a table, and as many arguments as that has.
Expression look_up(const Expression& table, std::span<const Expression> arguments);

/// For each table in the expression, a condition that holds where the value rests on that table
/// beyond its range.
std::vector<std::pair<std::string, Expression>> beyond_tables(const Expression& expression);

}  // namespace wigner
