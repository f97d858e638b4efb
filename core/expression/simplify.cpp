// The rules by which `compose` simplifies. They look at numbers, and never at a parameter's value.

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/expression/expression.hpp"
#include "core/expression/functions.hpp"

namespace wigner {
namespace {

using Simpler = std::optional<Expression>;

bool is_negation(const Expression& a) { return a.operation() == Operation::negate; }

Simpler simplify_sum(const Expression& a, const Expression& b) {
  if (a.is_number(0)) return b;
  if (b.is_number(0)) return a;
  if (is_negation(b)) return a - b.operands()[0];
  return std::nullopt;
}

Simpler simplify_difference(const Expression& a, const Expression& b) {
  if (a.is_number(0)) return -b;
  if (b.is_number(0)) return a;
  return std::nullopt;
}

Simpler simplify_product(const Expression& a, const Expression& b) {
  if (a.is_number(0) || b.is_number(1)) return a;
  if (b.is_number(0) || a.is_number(1)) return b;
  if (a.is_number(-1)) return -b;
  if (b.is_number(-1)) return -a;
  return std::nullopt;
}

/// Whole powers become products, which are cheap, and which separate where their factors do.
Simpler simplify_power(const Expression& base, const Expression& exponent) {
  if (!exponent.is_number()) return std::nullopt;
  const double n = exponent.value();
  if (n == 0.5) return compose(Operation::sqrt, {base});
  if (n != std::floor(n) || std::abs(n) > functions::largest_multiplied_exponent) {
    return std::nullopt;
  }
  Expression result = 1;
  Expression square = base;
  for (int remaining = static_cast<int>(std::abs(n)); remaining > 0; remaining /= 2) {
    if (remaining % 2 == 1) result = result * square;
    square = square * square;
  }
  return n < 0 ? 1 / result : result;
}

Simpler simplify(Operation operation, const std::vector<Expression>& operands) {
  const Expression& a = operands.front();
  const Expression& b = operands.back();
  switch (operation) {
    case Operation::negate: return is_negation(a) ? Simpler(a.operands()[0]) : std::nullopt;
    case Operation::add: return simplify_sum(a, b);
    case Operation::subtract: return simplify_difference(a, b);
    case Operation::multiply: return simplify_product(a, b);
    case Operation::divide: return a.is_number(0) || b.is_number(1) ? Simpler(a) : std::nullopt;
    case Operation::power: return simplify_power(a, b);
    case Operation::choose:
      if (a.is_number()) return a.value() != 0 ? operands[1] : b;
      return b.is_number() && operands[1].is_number(b.value()) ? Simpler(b) : std::nullopt;
    default: return std::nullopt;
  }
}

}  // namespace

Expression compose(Operation operation, std::vector<Expression> operands) {
  if (std::ranges::all_of(operands, [](const Expression& a) { return a.is_number(); })) {
    return Expression::node(operation, std::move(operands)).value();
  }
  if (Simpler simpler = simplify(operation, operands)) return *std::move(simpler);
  return Expression::node(operation, std::move(operands));
}

}  // namespace wigner
