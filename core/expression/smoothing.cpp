#include <fmt/format.h>

#include <numbers>

#include "core/expression/calculus.hpp"
#include "core/expression/features.hpp"
#include "core/expression/tape.hpp"

namespace wigner {
namespace {

using enum Operation;

/// The integral up to u of the kernel whose transform is exp(-z) (1 + z + ... + z^(order -
/// 1)/(order
/// - 1)!), with z = k^2/4. Each power of z adds a Hermite polynomial times exp(-u^2).
Expression smooth_step(const Expression& u, int order) {
  const std::size_t degrees = 2 * static_cast<std::size_t>(order);
  std::vector<double> sum(degrees);
  std::vector<double> before(degrees);
  std::vector<double> hermite(degrees);
  hermite[0] = 1;
  double weight = -std::numbers::inv_sqrtpi;
  for (std::size_t n = 1; n + 2 < degrees; ++n) {
    for (std::size_t power = 0; power < degrees; ++power) {
      before[power] =
          (power > 0 ? 2 * hermite[power - 1] : 0) - 2 * static_cast<double>(n - 1) * before[power];
    }
    std::swap(before, hermite);
    if (n % 2 == 0) continue;
    weight /= -2 * static_cast<double>(n + 1);
    for (std::size_t power = 0; power < degrees; ++power) sum[power] += weight * hermite[power];
  }
  Expression odd_part = 0;
  for (std::size_t power = degrees - 1; power < degrees; power -= 2)
    odd_part = odd_part * (u * u) + sum[power];
  return compose(erfc, {-u}) / 2 + u * odd_part * compose(exp, {-(u * u)});
}

class Smoother {
 public:
  struct Result {
    Expression smooth;
    bool has_changed = false;
    bool is_a_step = false;  ///< If so, it was 0 or 1.
  };

  Smoother(const PerAxis<double>& widths, int order) : widths_(widths), order_(order) {}

  /// Only sums and products pass a smooth step on, as it overshoots, and a root may not take that.
  Result operator()(const Expression& node, const std::vector<Result>& of) const {
    if (node.variables().within({Variable::time})) return {node};
    const std::span<const Expression> operands = node.operands();
    switch (node.operation()) {
      case less:
      case less_equal: return {is_less(operands[0], operands[1]), true, true};
      case heaviside: return {is_less(0, operands[0]), true, true};
      case sign: return {2 * is_less(0, operands[0]) - 1, true};
      default:
        return std::ranges::any_of(of, &Result::has_changed) ? of_smooth_operands(node, of)
                                                             : Result{node};
    }
  }

 private:
  static Result of_smooth_operands(const Expression& node, const std::vector<Result>& of) {
    const auto truth = [&](std::size_t i) {
      return of[i].is_a_step ? of[i].smooth : compose(not_equal, {node.operands()[i], 0});
    };
    switch (node.operation()) {
      case negate: return {-of[0].smooth, true};
      case add:
      case subtract:
      case multiply: return {compose(node.operation(), {of[0].smooth, of[1].smooth}), true};
      case divide: return {of[0].smooth / node.operands()[1], of[0].has_changed};
      case logical_and: return {truth(0) * truth(1), true, true};
      case logical_or: return {truth(0) + truth(1) - truth(0) * truth(1), true, true};
      case equal:
        return of[0].is_a_step && node.operands()[1].is_number(0)
                   ? Result{1 - of[0].smooth, true, true}
                   : Result{node};
      case choose: break;
      default: return {node};
    }
    const Expression sharp = compose(choose, {node.operands()[0], of[1].smooth, of[2].smooth});
    if (!of[0].is_a_step) return {sharp, true};
    const Expression mixed = truth(0) * of[1].smooth + (1 - truth(0)) * of[2].smooth;
    if ((of[1].smooth.variables() | of[2].smooth.variables()).empty()) return {mixed, true};
    // The branch that is not taken may be undefined.
    return {compose(choose, {compose(is_finite, {mixed}), mixed, sharp}), true};
  }

  [[nodiscard]] Expression is_less(const Expression& a, const Expression& b) const {
    // Both edges of |x| < b count, also where they are close.
    const auto within = [&](const Expression& inner, const Expression& limit) {
      const Expression reach = compose(max, {limit, 0});
      return is_positive(reach - inner) - is_positive(-reach - inner);
    };
    const auto is_a_size = [](const Expression& size, const Expression& other) {
      return size.operation() == abs && other.variables().within({Variable::time});
    };
    if (is_a_size(a, b)) return within(a.operands()[0], b);
    if (is_a_size(b, a)) return 1 - within(b.operands()[0], a);
    return is_positive(b - a);
  }

  /// The distance to the edge is the margin over its slope.
  [[nodiscard]] Expression is_positive(const Expression& margin) const {
    constexpr double far = 8;
    Expression change = 0;
    for (const Axis axis : all_axes) {
      if (!margin.variables().contains(coordinate(axis))) continue;
      const Expression width =
          Expression::parameter(fmt::format("width {}", name_of(axis)), widths_[axis]);
      const Expression part = width * derivative(margin, coordinate(axis));
      change = change.is_number(0) ? compose(abs, {part}) : compose(hypot, {change, part});
    }
    const Expression u = margin / change;
    const Expression is_near = compose(less, {u * u, far * far});
    return compose(choose, {is_near, smooth_step(u, order_), compose(less, {0, margin})});
  }

  PerAxis<double> widths_;
  int order_;
};

}  // namespace

Expression with_smooth_steps(const Expression& function, const PerAxis<double>& widths, int order) {
  const auto result = fold<Smoother::Result>(function, Smoother(widths, order));
  return result.has_changed ? result.smooth : function;
}

}  // namespace wigner
