#include <algorithm>
#include <numbers>

#include "core/expression/bounds.hpp"
#include "core/expression/evaluator.hpp"

namespace wigner {
namespace {

using enum Operation;

constexpr double largest_exponent = 700;  ///< exp(710) is past the range of a double.
constexpr double safe_exponent = 300;     ///< A derivative may square what it differentiates.

/// mantissa exp(exponent)
struct Scaled {
  Expression mantissa;
  Expression exponent = 0;

  [[nodiscard]] bool is_plain() const { return exponent.is_number(0); }
};

Scaled sum(const Scaled& a, const Scaled& b) {
  const Expression larger = compose(max, {a.exponent, b.exponent});
  return {a.mantissa * compose(exp, {a.exponent - larger}) +
              b.mantissa * compose(exp, {b.exponent - larger}),
          larger};
}

Scaled scaled_cosh(const Expression& a) { return sum({0.5, a}, {0.5, -a}); }

/// Empty unless the node is an exponential.
std::optional<Scaled> as_exponential(const Expression& node) {
  const Expression& a = node.operands().front();
  switch (node.operation()) {
    case exp: return Scaled{1, a};
    case expm1: return sum({1, a}, {-1});
    case sinh: return sum({0.5, a}, {-0.5, -a});
    case cosh: return scaled_cosh(a);
    case sech: return Scaled{1 / scaled_cosh(a).mantissa, -scaled_cosh(a).exponent};
    case power:
      if (!a.variables().empty() || a.value() <= 0) return std::nullopt;
      return Scaled{1, node.operands().back() * compose(log, {a})};
    default: return std::nullopt;
  }
}

Scaled scaled_form(const Expression& node, const std::vector<Scaled>& operands) {
  if (const auto exponential = as_exponential(node)) return *exponential;
  if (std::ranges::all_of(operands, &Scaled::is_plain)) return {node};
  const Scaled& a = operands.front();
  const Scaled& b = operands.back();
  const Expression& last = node.operands().back();
  switch (node.operation()) {
    case negate:
    case abs: return {compose(node.operation(), {a.mantissa}), a.exponent};
    case add: return sum(a, b);
    case subtract: return sum(a, {-b.mantissa, b.exponent});
    case multiply: return {a.mantissa * b.mantissa, a.exponent + b.exponent};
    case divide: return {a.mantissa / b.mantissa, a.exponent - b.exponent};
    case sqrt: return {compose(sqrt, {a.mantissa}), a.exponent / 2};
    case power: return {compose(power, {a.mantissa, last}), a.exponent * last};
    default: return {node};
  }
}

Expression logarithm(const Scaled& a) { return compose(log, {a.mantissa}) + a.exponent; }

bool is_root(const Expression& node) {
  const Expression& last = node.operands().back();
  return node.operation() == sqrt ||
         (node.operation() == power && last.variables().empty() && std::abs(last.value()) < 1);
}

/// Whether it is exactly 0 on one side of a boundary, as x < 0 and k*heaviside(x) are.
bool is_switch(const Expression& node) {
  constexpr std::array switches{less, less_equal, logical_and, logical_or, heaviside};
  return std::ranges::count(switches, node.operation()) > 0 ||
         (node.operation() == multiply && std::ranges::any_of(node.operands(), is_switch));
}

class Rewriter {
 public:
  explicit Rewriter(const std::function<Interval(Variable)>& range_of) : range_of_(range_of) {}

  /// What the node is to be where its operands are out of range. Empty if they never are, or if
  /// the infinity or the 0 that they then give leads to the right value, as in 1/(1 + exp(x)).
  [[nodiscard]] std::optional<Expression> far_form(const Expression& node, const Scaled& whole,
                                                   const Scaled& a, const Scaled& b) const {
    const Operation operation = node.operation();
    const auto value = [&] { return whole.mantissa * compose(exp, {whole.exponent}); };
    if (is_root(node) && !a.is_plain() && leaves_the_range(a)) return value();
    for (const auto& [large, step] : {std::pair(a, b), std::pair(b, a)}) {
      if (operation == multiply && step.is_plain() && is_switch(step.mantissa) && overflows(large))
        return compose(choose, {compose(equal, {step.mantissa, 0}), 0, node});
    }
    if (a.is_plain() || b.is_plain()) return std::nullopt;
    switch (operation) {
      case asinh:
        if (overflows(a))
          return compose(choose, {compose(less, {a.exponent, 0}), node,
                                  compose(sign, {a.mantissa}) *
                                      logarithm({2 * compose(abs, {a.mantissa}), a.exponent})});
        break;
      case multiply:
        if (overflows_beside_a_small(a, b) || overflows_beside_a_small(b, a)) return value();
        break;
      case divide:
        if (overflows(a) || leaves_the_range(b)) return value();
        break;
      case log:
      case log10:
        if (leaves_the_range(a))
          return logarithm(a) * (operation == log ? 1 : std::numbers::log10e);
        break;
      case log1p:
        if (overflows(a)) return logarithm(sum(a, {1}));
        break;
      default: break;
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] bool overflows(const Scaled& a) const { return is_ever_large(a.exponent); }

  [[nodiscard]] bool overflows_beside_a_small(const Scaled& a, const Scaled& b) const {
    return is_ever_large(a.exponent * compose(less, {b.exponent, 0}));
  }

  [[nodiscard]] bool leaves_the_range(const Scaled& a) const {
    return is_ever_large(compose(abs, {a.exponent}));
  }

  /// At the ends and the middle of each range. Interval bounds would be far too wide.
  [[nodiscard]] bool is_ever_large(const Expression& exponent) const {
    const auto samples = [&](Variable variable) -> std::vector<double> {
      if (!exponent.variables().contains(variable)) return {0};
      const auto [least, most] = range_of_(variable);
      return {least, (least + most) / 2, most};
    };
    std::vector<PerAxis<double>> points(1);
    for (const Axis axis : all_axes) {
      for (PerAxis<double> point : std::exchange(points, {})) {
        for (const double value : samples(coordinate(axis))) {
          point[axis] = value;
          points.push_back(point);
        }
      }
    }
    const Tape tape({&exponent, 1});
    for (const double time : samples(Variable::time)) {
      for (const PerAxis<double>& point : points) {
        if (evaluate_at(tape, point, time)[tape.outputs.front()] > largest_exponent) return true;
      }
    }
    return false;
  }

  const std::function<Interval(Variable)>& range_of_;
};

struct Forms {
  Expression plain;
  Scaled scaled;
};

}  // namespace

Expression without_overflow(const Expression& expression,
                            const std::function<Interval(Variable)>& range_of) {
  const Rewriter rewriter(range_of);
  const auto rule = [&](const Expression& given, const std::vector<Forms>& operands) -> Forms {
    if (operands.empty() || given.variables().empty()) return {given, {given}};
    std::vector<Expression> plain;
    std::vector<Scaled> scaled;
    for (const Forms& operand : operands) {
      plain.push_back(operand.plain);
      scaled.push_back(operand.scaled);
    }
    const Expression node = Expression::node(given.operation(), plain);
    const Scaled whole = scaled_form(node, scaled);
    const auto far = rewriter.far_form(node, whole, scaled.front(), scaled.back());
    if (!far) return {node, whole};

    const Expression size = compose(
        max, {compose(abs, {scaled.front().exponent}), compose(abs, {scaled.back().exponent})});
    const Expression safe = compose(choose, {compose(less, {size, safe_exponent}), node, *far});
    return {safe, whole.is_plain() ? Scaled{safe} : whole};
  };
  return fold<Forms>(expression, rule).plain;
}

}  // namespace wigner
