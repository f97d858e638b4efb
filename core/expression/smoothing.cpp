#include <fmt/format.h>

#include <numbers>

#include "core/expression/calculus.hpp"
#include "core/expression/features.hpp"
#include "core/expression/tape.hpp"

namespace wigner {
namespace {

using enum Operation;

/// The integral of the kernel up to u. Each power of z adds a Hermite polynomial times exp(-u^2).
Expression smooth_step(const Expression& u, const SmoothingKernel& kernel) {
  const std::size_t degrees = 2 * static_cast<std::size_t>(kernel.terms);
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
    if (n + 3 == degrees) weight *= kernel.last_weight;
    for (std::size_t power = 0; power < degrees; ++power) sum[power] += weight * hermite[power];
  }
  Expression odd_part = 0;
  for (std::size_t power = degrees - 1; power < degrees; power -= 2)
    odd_part = odd_part * (u * u) + sum[power];
  return compose(erfc, {-u}) / 2 + u * odd_part * compose(exp, {-(u * u)});
}

struct Result {
  Expression smooth;
  bool has_changed = false;
  bool is_a_step = false;  ///< If so, it was 0 or 1.
};

/// The formula between two steps of floor or mod, or on one side of a kink, continued beyond them.
struct Branch {
  Expression share;  ///< A smooth step from 0 to 1 and back.
  Expression sharp;
  Result result;
};

struct Smoothed {
  Result result;
  std::vector<Branch> branches;  ///< If there are any, a function of it is taken on each.
};

class Smoother {
 public:
  Smoother(const PerAxis<double>& widths, const SmoothingKernel& kernel)
      : widths_(widths), kernel_(kernel) {}

  Smoothed operator()(const Expression& node, const std::vector<Smoothed>& of) const {
    if (node.variables().within({Variable::time})) return {{node}, {}};
    std::vector<Result> results(of.size());
    std::ranges::transform(of, results.begin(), &Smoothed::result);
    Smoothed smoothed{of_steps(node, results), through_branches(node, of, results)};
    if (smoothed.branches.empty()) smoothed.branches = branches_of(node);
    constexpr std::array linear{negate, add, subtract, multiply};
    if (smoothed.branches.empty() || std::ranges::count(linear, node.operation()) > 0)
      return smoothed;
    Expression mixed = 0;
    bool is_a_step = true;
    for (const Branch& branch : smoothed.branches) {
      mixed = mixed + branch.share * branch.result.smooth;
      is_a_step = is_a_step && branch.result.is_a_step;
    }
    smoothed.result = {where_defined(mixed, node), true, is_a_step};
    return smoothed;
  }

 private:
  /// A branch that is not taken may be undefined.
  static Expression where_defined(const Expression& mixed, const Expression& sharp) {
    return compose(choose, {compose(is_finite, {mixed}), mixed, sharp});
  }

  [[nodiscard]] std::vector<Branch> branches_of(const Expression& node) const {
    const std::span<const Expression> operands = node.operands();
    const auto kink = [&](const Expression& margin, const Expression& above,
                          const Expression& below) -> std::vector<Branch> {
      if (!kernel_.takes_kinks) return {};
      const Expression share = is_positive(margin);
      return {{share, above, {above}}, {1 - share, below, {below}}};
    };
    // The function is base + rise floor(u). The three nearest steps count.
    const auto stairs = [&](const Expression& u, const Expression& base, const Expression& rise) {
      const Expression nearest = compose(round, {u});
      std::vector<Branch> branches;
      Expression from_here_on = 1;
      for (const double offset : {-2, -1, 0, 1}) {
        const Expression beyond = offset == 1 ? 0 : is_positive(u - nearest - (offset + 1));
        const Expression value = base + rise * (nearest + offset);
        branches.push_back({from_here_on - beyond, value, {value}});
        from_here_on = beyond;
      }
      return branches;
    };
    switch (node.operation()) {
      case abs: return kink(operands[0], operands[0], -operands[0]);
      case min: return kink(operands[0] - operands[1], operands[1], operands[0]);
      case max: return kink(operands[0] - operands[1], operands[0], operands[1]);
      case floor: return stairs(operands[0], 0, 1);
      case ceil: return stairs(operands[0], 1, 1);
      case round: return stairs(operands[0] + 0.5, 0, 1);
      case mod: return stairs(operands[0] / operands[1], operands[0], -operands[1]);
      default: return {};
    }
  }

  /// Those of the one operand that has any, with the operation of the node applied to each.
  [[nodiscard]] std::vector<Branch> through_branches(const Expression& node,
                                                     const std::vector<Smoothed>& of,
                                                     std::vector<Result> results) const {
    const auto has_branches = [](const Smoothed& operand) { return !operand.branches.empty(); };
    if (std::ranges::count_if(of, has_branches) != 1) return {};
    const auto which = std::ranges::find_if(of, has_branches) - of.begin();
    std::vector<Branch> branches = of[which].branches;
    // A kink puts no step into a comparison.
    constexpr std::array comparisons{less, less_equal, heaviside, sign};
    if (branches.size() == 2 && std::ranges::count(comparisons, node.operation()) > 0) return {};
    std::vector operands(node.operands().begin(), node.operands().end());
    for (Branch& branch : branches) {
      operands[which] = branch.sharp;
      results[which] = branch.result;
      branch.sharp = Expression::node(node.operation(), operands);
      branch.result = of_steps(branch.sharp, results);
    }
    return branches;
  }

  /// Only sums and products pass a smooth step on, as it overshoots, and a root may not take that.
  [[nodiscard]] Result of_steps(const Expression& node, const std::vector<Result>& of) const {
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
    return {where_defined(mixed, sharp), true};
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
    return compose(choose, {is_near, smooth_step(u, kernel_), compose(less, {0, margin})});
  }

  PerAxis<double> widths_;
  SmoothingKernel kernel_;
};

}  // namespace

Expression with_smooth_steps(const Expression& function, const PerAxis<double>& widths,
                             const SmoothingKernel& kernel) {
  const Result result = fold<Smoothed>(function, Smoother(widths, kernel)).result;
  return result.has_changed ? result.smooth : function;
}

}  // namespace wigner
