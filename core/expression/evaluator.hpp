#pragma once

#include "core/expression/bounds.hpp"
#include "core/expression/tape.hpp"
#include "core/grid.hpp"

namespace wigner {

/// The values that each variable but the time takes along its axis.
std::array<std::vector<double>, axis_variable_count> variable_tables(const Grid& grid);

/// Evaluates expressions on the CPU, one line of the grid at a time. Only what depends on an index
/// that has moved since the last line is worked out again. Each thread needs a copy of its own.
class LineEvaluator {
 public:
  /// The lines are the first `length` points of the axis `along`.
  LineEvaluator(std::span<const Expression> expressions, const Grid& grid, Axis along,
                Index length);

  /// Evaluates the line through `index`.
  void evaluate(const GridIndex& index, double time);

  /// For when an array that the expressions look up has changed.
  void forget() { evaluated_ = false; }

  /// The values of one of the expressions on the latest line.
  [[nodiscard]] std::span<const double> operator[](std::size_t expression) const;

 private:
  void evaluate_entry(std::size_t position);

  Tape tape_;
  std::array<std::vector<double>, axis_variable_count> tables_;
  Axis along_;
  std::size_t length_;
  std::vector<double> values_;  ///< A line for each entry of the tape.
  GridIndex index_;
  double time_ = 0;
  bool evaluated_ = false;
};

/// The value of each entry of a tape that holds only coordinates and the time, at any point.
std::vector<double> evaluate_at(const Tape& tape, const PerAxis<double>& point, double time);

/// The extent of the grid on the axes that these variables belong to, and 1 on the others.
GridIndex extents_of(VariableSet variables, const Grid& grid);

/// The values at t = 0 of a function of the positions alone, or of the momenta alone.
std::vector<double> tabulate(const Expression& expression, const Grid& grid, AxisRange axes);

/// As `bounds_of`, with each variable within its range on the grid.
Interval bounds_on(const Expression& expression, const Grid& grid, double time = 0);

/// The first index at which the expression is infinite or not a number, if there is one.
std::optional<GridIndex> find_non_finite(const Expression& expression, const Grid& grid,
                                         double time);

/// Whether a condition is true at any index of the grid, at t = 0.
bool holds_anywhere(const Expression& condition, const Grid& grid);

}  // namespace wigner
