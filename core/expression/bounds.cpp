#include "core/expression/bounds.hpp"

#include <algorithm>
#include <limits>
#include <numbers>

#include "core/expression/table.hpp"
#include "core/expression/tape.hpp"

namespace wigner {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr Interval unknown{-infinity, infinity};

bool holds_zero(const Interval& a) { return a.least <= 0 && 0 <= a.most; }

/// For an operation that is monotonic in each operand on either side of 0.
Interval from_extremes(Operation operation, const Interval& a, const Interval& b) {
  const auto extremes_of = [](const Interval& c) {
    return std::array{c.least, std::clamp(0.0, c.least, c.most), c.most};
  };
  Interval bounds{infinity, -infinity};
  for (const double first : extremes_of(a)) {
    for (const double second : extremes_of(b)) {
      double value = 0;
      info(operation).apply({&first, &second, nullptr}, &value, 1);
      if (!std::isfinite(value)) return unknown;
      bounds = {std::min(bounds.least, value), std::max(bounds.most, value)};
    }
  }
  return bounds;
}

/// Of sin(a + phase).
Interval of_sine(const Interval& a, double phase) {
  constexpr double turn = 2 * std::numbers::pi;
  const auto passes = [&](double angle) {
    return std::floor((a.most + phase - angle) / turn) >= (a.least + phase - angle) / turn;
  };
  const auto [low, high] = std::minmax({std::sin(a.least + phase), std::sin(a.most + phase)});
  return {passes(-turn / 4) ? -1 : low, passes(turn / 4) ? 1 : high};
}

Interval of_remainder(const Interval& a, const Interval& b) {
  if (holds_zero(b)) return unknown;
  const bool wraps = b.width() > 0 || std::floor(a.least / b.least) != std::floor(a.most / b.least);
  if (wraps) return {std::min(b.least, 0.0), std::max(b.most, 0.0)};
  const double whole = b.least * std::floor(a.least / b.least);
  return {a.least - whole, a.most - whole};
}

bool is_a_square(const Expression& product, const Interval& a, const Interval& b) {
  if (a.least != b.least || a.most != b.most) return false;
  if (product.operands()[0].identity() == product.operands()[1].identity()) return true;
  return is_same_tree(product.operands()[0], product.operands()[1]);
}

Interval of_operation(const Expression& node, const std::vector<Interval>& operands) {
  using enum Operation;
  const Interval& a = operands.front();
  const Interval& b = operands.back();
  const Operation operation = node.operation();
  if (operation == choose && !holds_zero(a)) return operands[1];
  if (operation == is_finite) return {a.is_finite() ? 1.0 : 0.0, 1};
  if (!std::ranges::all_of(operands, &Interval::is_finite)) return unknown;
  if (operation == multiply && is_a_square(node, a, b)) {
    const Interval size = from_extremes(abs, a, a);
    return from_extremes(multiply, size, size);
  }
  switch (operation) {
    case choose: return {std::min(operands[1].least, b.least), std::max(operands[1].most, b.most)};
    case equal:
    case not_equal: return {0, 1};
    case sin: return of_sine(a, 0);
    case cos: return of_sine(a, std::numbers::pi / 2);
    case sinc: return {-1, 1};
    case divide: return holds_zero(b) ? unknown : from_extremes(divide, a, b);
    case mod: return of_remainder(a, b);
    case power: return a.least >= 0 && b.width() == 0 ? from_extremes(power, a, b) : unknown;
    case spline: {
      const Table& values = *node.operands()[0].table();
      return operands[1].least == values.form() ? values.bounds_on(operands[2], b) : unknown;
    }
    case periodic_spline:
    case tan:
    case atan2:
    case laguerre: return unknown;
    default: return from_extremes(operation, a, b);
  }
}

}  // namespace

Interval bounds_of(const Expression& expression,
                   const std::function<Interval(Variable)>& range_of) {
  return fold<Interval>(expression, [&](const Expression& node, const auto& operands) -> Interval {
    if (node.variables().empty())
      return std::isfinite(node.value()) ? Interval{node.value(), node.value()} : unknown;
    if (node.operation() == Operation::variable) return range_of(node.variable());
    return of_operation(node, operands);
  });
}

}  // namespace wigner
