#include "core/expression/bounds.hpp"

#include <algorithm>
#include <limits>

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

Interval of_operation(const Expression& node, const std::vector<Interval>& operands) {
  using enum Operation;
  const Interval& a = operands.front();
  const Interval& b = operands.back();
  const Operation operation = node.operation();
  if (operation == choose && !holds_zero(a)) return operands[1];
  if (operation == is_finite) return {a.is_finite() ? 1.0 : 0.0, 1};
  if (!std::ranges::all_of(operands, &Interval::is_finite)) return unknown;
  if (operation == multiply && node.operands()[0].identity() == node.operands()[1].identity()) {
    const Interval size = from_extremes(abs, a, a);
    return from_extremes(multiply, size, size);
  }
  switch (operation) {
    case choose: return {std::min(operands[1].least, b.least), std::max(operands[1].most, b.most)};
    case equal:
    case not_equal: return {0, 1};
    case sin:
    case sinc:
    case cos: return {-1, 1};
    case divide: return holds_zero(b) ? unknown : from_extremes(divide, a, b);
    case mod:
      return holds_zero(b) ? unknown : Interval{std::min(b.least, 0.0), std::max(b.most, 0.0)};
    case power:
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
