#include "core/expression/polynomial.hpp"

#include <algorithm>
#include <cmath>

#include "core/expression/tape.hpp"

namespace wigner {
namespace {

using Result = std::optional<Polynomials>;

Polynomials of_time(const Expression& function) {
  if (!function.variables().empty()) return {{function, {{Powers{}, 1.0}}}};
  if (function.value() == 0) return {};
  return {{1, {{Powers{}, function.value()}}}};
}

void add(Polynomials& sum, const ScaledPolynomial& part, double sign) {
  auto same = std::ranges::find_if(
      sum, [&](const ScaledPolynomial& other) { return is_same_tree(other.factor, part.factor); });
  if (same == sum.end()) same = sum.insert(sum.end(), {part.factor, {}});
  for (const auto& [powers, coefficient] : part.terms)
    add_term(same->terms, powers, sign * coefficient);
  if (same->terms.empty()) sum.erase(same);
}

Polynomials sum_of(Polynomials a, const Polynomials& b, double sign) {
  for (const ScaledPolynomial& part : b) add(a, part, sign);
  return a;
}

std::optional<Polynomial> product_of(const Polynomial& a, const Polynomial& b) {
  Polynomial product;
  for (const auto& [first, of_first] : a) {
    for (const auto& [second, of_second] : b) {
      Powers powers{};
      std::ranges::transform(first, second, powers.begin(), std::plus{});
      if (degree_of(powers) > highest_degree) return std::nullopt;
      add_term(product, powers, of_first * of_second);
    }
  }
  return product;
}

Result product_of(const Polynomials& a, const Polynomials& b) {
  constexpr std::size_t most_products = 1000;
  if (a.size() * b.size() > most_products) return std::nullopt;
  Polynomials product;
  for (const ScaledPolynomial& first : a) {
    for (const ScaledPolynomial& second : b) {
      const std::optional<Polynomial> terms = product_of(first.terms, second.terms);
      if (!terms) return std::nullopt;
      add(product, {first.factor * second.factor, *terms}, 1);
    }
  }
  return product;
}

Result power_of(const Polynomials& base, const Expression& exponent) {
  const double n = exponent.value();
  if (!exponent.variables().empty() || n != std::floor(n) || n < 0 || n > highest_degree)
    return std::nullopt;
  Result power = of_time(1);
  for (int i = 0; i < n && power; ++i) power = product_of(*power, base);
  return power;
}

Result of_operation(const Expression& node, const Polynomials& a, const Polynomials& b,
                    const Polynomials& middle) {
  const std::span<const Expression> operands = node.operands();
  const auto is_of_time = [](const Expression& c) {
    return c.variables().within({Variable::time});
  };
  switch (node.operation()) {
    case Operation::negate: return sum_of({}, a, -1);
    case Operation::add: return sum_of(a, b, 1);
    case Operation::subtract: return sum_of(a, b, -1);
    case Operation::multiply: return product_of(a, b);
    case Operation::power: return power_of(a, operands[1]);
    case Operation::divide:
      return is_of_time(operands[1]) ? product_of(a, of_time(1 / operands[1])) : std::nullopt;
    case Operation::choose: break;
    default: return std::nullopt;
  }
  if (!is_of_time(operands[0])) return std::nullopt;
  const Result taken = product_of(of_time(compose(Operation::not_equal, {operands[0], 0})), middle);
  const Result other = product_of(of_time(compose(Operation::equal, {operands[0], 0})), b);
  return taken && other ? Result(sum_of(*taken, *other, 1)) : std::nullopt;
}

}  // namespace

void add_term(Polynomial& polynomial, const Powers& powers, double coefficient) {
  double& sum = polynomial[powers];
  sum += coefficient;
  if (std::isfinite(sum) && std::abs(sum) <= 1e-14 * std::abs(coefficient))
    polynomial.erase(powers);
}

std::optional<Polynomials> as_polynomials(const Expression& expression) {
  return fold<Result>(expression, [](const Expression& node, const auto& operands) -> Result {
    if (node.variables().within({Variable::time})) return of_time(node);
    if (operands.empty()) {
      Powers powers{};
      powers.at(static_cast<std::size_t>(node.variable())) = 1;
      return Polynomials{{1, {{powers, 1.0}}}};
    }
    const Result& a = operands.front();
    const Result& b = operands.back();
    const Result& middle = operands[operands.size() / 2];
    return a && b && middle ? of_operation(node, *a, *b, *middle) : std::nullopt;
  });
}

Expression expression_of(const Polynomials& polynomials, const PerAxis<double>& origin) {
  std::map<Powers, Expression> coefficients;
  for (const auto& [factor, terms] : polynomials) {
    for (const auto& [powers, value] : terms) {
      const std::string name = "coefficient " + std::to_string(coefficients.size());
      coefficients[powers] = coefficients[powers] + Expression::parameter(name, value) * factor;
    }
  }
  const auto power = [&](Axis axis, const Powers& powers) {
    const Expression from =
        origin[axis] == 0 ? 0 : Expression::parameter(std::string(name_of(axis)), origin[axis]);
    return compose(Operation::power, {coordinate(axis) - from,
                                      static_cast<double>(powers[static_cast<std::size_t>(axis)])});
  };
  Expression sum = 0;
  for (const auto& [powers, coefficient] : coefficients) {
    sum = sum + coefficient * (power(Axis::x, powers) * power(Axis::y, powers)) *
                    (power(Axis::p_x, powers) * power(Axis::p_y, powers));
  }
  return sum;
}

}  // namespace wigner
