#include "core/mean_field.hpp"

#include <bit>
#include <cmath>

#include "core/expression/splines.hpp"
#include "core/expression/tape.hpp"
#include "core/shifts.hpp"

namespace wigner {
namespace {

constexpr const char* address_name = "address of the mean field";

}  // namespace

FieldGrid::FieldGrid(const Grid& given, double hbar) : grid(given) {
  // The error of a spline falls as the fourth power of its spacing.
  const Index least_refinement = grid.has(Axis::y) ? 4 : 32;
  for (const auto& [index, q, p] : grid.freedoms()) {
    const AxisGrid& axis = grid[q];
    padded[index] = axis.points;
    if (!axis.is_periodic()) {
      // The state is coherent over no more than its box.
      reach[index] = std::min(wigner::reach(grid, hbar, q), axis.length());
      padded[index] = 2 * (axis.points + 2 + static_cast<Index>(reach[index] / axis.spacing()));
      while (!is_smooth(padded[index])) ++padded[index];
    }
    fine[index] = static_cast<Index>(
        std::bit_ceil(static_cast<std::size_t>(least_refinement * padded[index])));
  }
}

Expression FieldGrid::field() const {
  std::array<Expression, 2> places;
  for (const auto& [index, q, p] : grid.freedoms()) {
    const auto parameter = [axis = q](const char* name, double value) {
      return Expression::parameter(std::string(name).append(name_of(axis)), value);
    };
    const double length = grid[q].spacing() * static_cast<double>(padded[index]);
    places[index] = (coordinate(q) - parameter("min ", grid[q].min)) *
                    parameter("fine points per ", static_cast<double>(fine[index]) / length);
  }
  const auto log_of = [](Index length) {
    return std::countr_zero(static_cast<std::size_t>(length));
  };
  const int form = functions::log_length_along_a * log_of(fine[0]) +
                   functions::log_length_along_b * log_of(fine[1]);
  const Expression address = Expression::parameter(address_name, 0);
  const Expression now = compose(
      Operation::choose, {compose(Operation::is_finite, {Variable::time}), address, address});
  return compose(Operation::periodic_spline,
                 {now, static_cast<double>(form), places[0], places[1]});
}

Expression bound(const Expression& expression, const double* coefficients) {
  Expression address = Expression::parameter(
      address_name, static_cast<double>(reinterpret_cast<std::uintptr_t>(coefficients)));
  return fold<Expression>(expression, [&](const Expression& node, auto operands) {
    if (node.name() == address_name) return address;
    if (!node.variables().contains(Variable::time) || operands.empty()) return node;
    return Expression::node(node.operation(), std::move(operands));
  });
}

}  // namespace wigner
