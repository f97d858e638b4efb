#include "core/expression/complex.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>
#include <stdexcept>

#include "core/expression/tape.hpp"

namespace wigner {
namespace {

using enum Operation;
using Complex = ComplexExpression;

bool is_real(const Complex& a) { return a.im.is_number(0); }
Expression modulus(const Complex& a) { return compose(hypot, {a.re, a.im}); }

/// Adding 0 turns a -0 into 0, so that the negative real axis always has the argument +pi.
Expression argument(const Complex& a) {
  return compose(atan2, {a.im + Expression::parameter("zero", 0), a.re});
}

Complex times_i(const Complex& a) { return {-a.im, a.re}; }
Complex over_i(const Complex& a) { return {a.im, -a.re}; }
Complex operator+(const Complex& a, const Complex& b) { return {a.re + b.re, a.im + b.im}; }
Complex operator-(const Complex& a, const Complex& b) { return {a.re - b.re, a.im - b.im}; }

/// Scaled by |b| twice, since |b|^2 leaves the range of a double long before b does.
Complex operator/(const Complex& a, const Complex& b) {
  if (is_real(b)) return {a.re / b.re, a.im / b.re};
  const Complex size{modulus(b)};
  return a * (conjugate(b) / size) / size;
}

Complex exponential(const Complex& a) { return polar(compose(exp, {a.re}), a.im); }
Complex logarithm(const Complex& a) { return {compose(log, {modulus(a)}), argument(a)}; }

/// a^b = |a|^(Re b) exp(-Im b arg a) exp(i (Re b arg a + Im b log|a|))
Complex raised(const Complex& a, const Complex& b) {
  const Expression size = modulus(a);
  const Expression log_size = compose(choose, {size, compose(log, {size}), 0});
  return polar(compose(power, {size, b.re}) * compose(exp, {-b.im * argument(a)}),
               b.re * argument(a) + b.im * log_size);
}

/// cosh(a)/cosh(Re a) and sinh(a)/cosh(Re a), which cannot overflow.
Complex scaled_cosh(const Complex& a) {
  return {compose(cos, {a.im}), compose(tanh, {a.re}) * compose(sin, {a.im})};
}

Complex scaled_sinh(const Complex& a) {
  return {compose(tanh, {a.re}) * compose(cos, {a.im}), compose(sin, {a.im})};
}

Complex chosen(const Expression& condition, const Complex& a, const Complex& b) {
  return {compose(choose, {condition, a.re, b.re}), compose(choose, {condition, a.im, b.im})};
}

[[noreturn]] void refuse(Operation operation) {
  const std::string_view name = operation == spline ? "a table" : info(operation).name;
  throw std::domain_error(fmt::format("{} takes real values only, and is given a complex one",
                                      name.empty() ? "a comparison or condition" : name));
}

Complex unary(Operation operation, const Complex& a) {
  const Complex one{1};
  switch (operation) {
    case negate: return {-a.re, -a.im};
    case abs: return {modulus(a)};
    case exp: return exponential(a);
    case log: return logarithm(a);
    case expm1: return exponential(a) - one;
    case log1p: return logarithm(one + a);
    case log10: return logarithm(a) * Complex{std::numbers::log10e};
    case sqrt: return raised(a, {0.5});
    case sinh: return scaled_sinh(a) * Complex{compose(cosh, {a.re})};
    case cosh: return scaled_cosh(a) * Complex{compose(cosh, {a.re})};
    case tanh: return scaled_sinh(a) / scaled_cosh(a);
    case sech: return Complex{compose(sech, {a.re})} / scaled_cosh(a);
    case sin: return over_i(unary(sinh, times_i(a)));
    case cos: return unary(cosh, times_i(a));
    case tan: return over_i(unary(tanh, times_i(a)));
    case asin: return over_i(logarithm(times_i(a) + unary(sqrt, one - a * a)));
    case acos: return Complex{std::numbers::pi / 2} - unary(asin, a);
    case atan: return Complex{0, 0.5} * (logarithm(one - times_i(a)) - logarithm(one + times_i(a)));
    case asinh: return over_i(unary(asin, times_i(a)));
    case acosh: return logarithm(a + unary(sqrt, a + one) * unary(sqrt, a - one));
    case atanh: return over_i(unary(atan, times_i(a)));
    case sinc: return chosen(modulus(a), unary(sin, a) / a, one);
    default: refuse(operation);
  }
}

Complex binary(Operation operation, const Complex& a, const Complex& b) {
  switch (operation) {
    case add: return a + b;
    case subtract: return a - b;
    case multiply: return a * b;
    case divide: return a / b;
    case power: return raised(a, b);
    default: refuse(operation);
  }
}

}  // namespace

Complex operator*(const Complex& a, const Complex& b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

Complex conjugate(const Complex& a) { return {a.re, -a.im}; }
Expression squared_modulus(const Complex& a) { return a.re * a.re + a.im * a.im; }

Complex polar(const Expression& size, const Expression& phase) {
  return {size * compose(cos, {phase}), size * compose(sin, {phase})};
}

Complex substitute(const Complex& a, const Substitution& substitution) {
  return {substitute(a.re, substitution), substitute(a.im, substitution)};
}

Complex split_complex(const Expression& expression) {
  return fold<Complex>(expression, [](const Expression& node, const auto& parts) -> Complex {
    if (!node.variables().contains(Variable::imaginary_unit)) return {node};
    if (parts.empty()) return {0, 1};
    const Operation operation = node.operation();
    if (operation == choose) {
      if (!is_real(parts[0])) refuse(operation);
      return chosen(parts[0].re, parts[1], parts[2]);
    }
    if (std::ranges::all_of(parts, is_real)) {
      std::vector<Expression> operands;
      operands.reserve(parts.size());
      for (const Complex& part : parts) operands.push_back(part.re);
      return {compose(operation, std::move(operands))};
    }
    return parts.size() == 1 ? unary(operation, parts[0]) : binary(operation, parts[0], parts[1]);
  });
}

}  // namespace wigner
