#include "core/mean_field.hpp"

#include <bit>
#include <cmath>

#include "core/expression/splines.hpp"
#include "core/expression/tape.hpp"
#include "core/shifts.hpp"

namespace wigner {
namespace {

constexpr const char* address_name = "address of the mean field";

/// 2^n or 3 2^n. Kernels are compiled for the length, so it should seldom change in a sweep.
Index round_length_above(Index least) {
  const auto power = static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(least)));
  return 3 * power / 4 >= least ? 3 * power / 4 : power;
}

}  // namespace

FieldGrid::FieldGrid(const Grid& given, double hbar) : grid(given) {
  const Index refinement = grid.has(Axis::y) ? plane_refinement : line_refinement;
  for (const auto& [index, q, p] : grid.freedoms()) {
    const AxisGrid& axis = grid[q];
    padded[index] = axis.points;
    if (!axis.is_periodic()) {
      // The state is coherent over no more than its box.
      reach[index] = std::min(wigner::reach(grid, hbar, q), axis.length());
      padded[index] = round_length_above(
          2 * (axis.points + 2 + static_cast<Index>(reach[index] / axis.spacing())));
    }
    fine[index] = refinement * padded[index];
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
  const Index form = functions::length_along_a * fine[0] + functions::length_along_b * fine[1];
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
