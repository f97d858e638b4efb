#include <algorithm>
#include <numbers>
#include <stdexcept>

#include "core/expression/calculus.hpp"
#include "core/expression/splines.hpp"
#include "core/expression/tape.hpp"

namespace wigner {
namespace {

using enum Operation;

/// (cos(a) - f)/a cancels near 0, where its Taylor series takes over.
Expression slope_of_sinc(const Expression& f, const Expression& a) {
  const Expression u = a * a;
  const Expression series = -a / 3 * (1 - u / 10 * (1 - u / 28 * (1 - u / 54)));
  return compose(choose, {compose(less, {u, 1e-2}), series, (compose(cos, {a}) - f) / a});
}

/// df/da for f = operation(a).
Expression slope(const Expression& f) {
  const Expression& a = f.operands()[0];
  switch (f.operation()) {
    case negate: return -1;
    case sin: return compose(cos, {a});
    case cos: return -compose(sin, {a});
    case tan: return 1 + f * f;
    case sinc: return slope_of_sinc(f, a);
    case asin: return 1 / compose(sqrt, {1 - a * a});
    case acos: return -1 / compose(sqrt, {1 - a * a});
    case atan: return 1 / (1 + a * a);
    case sinh: return compose(cosh, {a});
    case cosh: return compose(sinh, {a});
    case tanh: return compose(sech, {a}) * compose(sech, {a});
    case sech: return -f * compose(tanh, {a});
    case asinh: return 1 / compose(hypot, {a, 1});
    case acosh: return 1 / compose(sqrt, {a * a - 1});
    case atanh: return 1 / (1 - a * a);
    case exp: return f;
    case expm1: return compose(exp, {a});
    case log: return 1 / a;
    case log1p: return 1 / (1 + a);
    case log10: return std::numbers::log10e / a;
    case sqrt: return 0.5 / f;
    case abs: return compose(sign, {a});
    case erf: return 2 * std::numbers::inv_sqrtpi * compose(exp, {-(a * a)});
    case erfc: return -2 * std::numbers::inv_sqrtpi * compose(exp, {-(a * a)});
    case floor:
    case ceil:
    case round:
    case sign:
    case heaviside:
    case is_finite: return 0;
    default: throw std::logic_error("an operation has no derivative");
  }
}

/// `first` where `margin` is positive, `second` where it is negative, and their mean at the kink.
Expression by_side(const Expression& margin, const Expression& first, const Expression& second) {
  const Expression elsewhere = compose(choose, {compose(less, {0, margin}), first, second});
  return compose(choose, {compose(equal, {margin, 0}), (first + second) / 2, elsewhere});
}

/// df for f = operation(a, b).
Expression binary_rule(const Expression& f, const Expression& da, const Expression& db) {
  const Expression& a = f.operands()[0];
  const Expression& b = f.operands()[1];
  switch (f.operation()) {
    case add: return da + db;
    case subtract: return da - db;
    case multiply: return da * b + a * db;
    case divide: return (da - f * db) / b;
    case power: return b * compose(power, {a, b - 1}) * da + f * compose(log, {a}) * db;
    case atan2: return (b * da - a * db) / (a * a + b * b);
    case hypot: return (a * da + b * db) / f;
    case mod: return da - compose(round, {(a - f) / b}) * db;
    case min: return by_side(b - a, da, db);
    case max: return by_side(a - b, da, db);
    case less:
    case less_equal:
    case equal:
    case not_equal:
    case logical_and:
    case logical_or: return 0;
    default: throw std::logic_error("an operation has no derivative");
  }
}

/// Along one of its two arguments. The form counts the derivatives.
Expression slope_of_spline(const Expression& f, int unit) {
  std::vector operands(f.operands().begin(), f.operands().end());
  const auto form = static_cast<long long>(operands[1].value());
  operands[1] = static_cast<double>(form + unit);
  return form / unit % 4 == 3 ? 0 : compose(f.operation(), operands);
}

}  // namespace

Expression derivative(const Expression& expression, Variable variable) {
  return fold<Expression>(expression, [&](const Expression& f, const auto& d) -> Expression {
    if (!f.variables().contains(variable)) return 0;
    if (d.empty()) return 1;
    if (std::ranges::all_of(d, [](const Expression& a) { return a.is_number(0); })) return 0;
    if (d.size() == 1) return slope(f) * d[0];
    if (d.size() == 2) return binary_rule(f, d[0], d[1]);
    if (d.size() == 3) return compose(choose, {f.operands()[0], d[1], d[2]});
    return slope_of_spline(f, functions::derivative_along_a) * d[2] +
           slope_of_spline(f, functions::derivative_along_b) * d[3];
  });
}

}  // namespace wigner
