// Properties that hold for any expression, tried on random ones. The seeds are fixed.

#include <fmt/format.h>

#include <random>

#include "core/expression/bounds.hpp"
#include "core/expression/calculus.hpp"
#include "core/expression/evaluator.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace wigner::testing {
namespace {

constexpr int samples = 3000;

/// As the manual lists them, loosest first.
enum class Binding : std::uint8_t {
  condition,
  either,
  both,
  equality,
  ordering,
  sum,
  product,
  prefix,
  power,
  whole
};

Binding tighter_than(Binding binding) {
  return static_cast<Binding>(static_cast<int>(binding) + 1);
}

/// A tree that nothing has simplified, and its text with no more brackets than it needs.
struct Sample {
  Expression tree;
  std::string text;
  Binding binding = Binding::whole;

  [[nodiscard]] std::string within(Binding place) const {
    return binding < place ? "(" + text + ")" : text;
  }
};

class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  Sample sample(int depth = 4) {
    if (depth == 0) return leaf();
    switch (below(12)) {
      case 0: return leaf();
      case 1: return prefixed(sample(depth - 1));
      case 2: return power(sample(depth - 1), depth - 1);
      case 3: return choice(depth - 1);
      case 4:
      case 5:
      case 6: return call(depth - 1);
      default: return infix(depth - 1);
    }
  }

  PerAxis<double> point() {
    PerAxis<double> point;
    for (double& value : point.values)
      value = static_cast<double>(below(400'001)) / 1e5 - 2.0000031;
    return point;
  }

 private:
  /// The standard's distributions differ between libraries, and its engines do not.
  std::size_t below(std::size_t count) { return random_() % count; }

  Sample leaf() {
    // The simplifier has rules for the first few numbers.
    const std::vector<Sample> leaves{{0, "0"},
                                     {1, "1"},
                                     {2, "2."},
                                     {0.5, ".5"},
                                     {3, "3"},
                                     {0.3, "3e-1"},
                                     {Expression::parameter("k", 2), "k"},
                                     {Variable::x, "x"},
                                     {Variable::x, "x"},
                                     {Variable::x, "x"},
                                     {Variable::x, "x"},
                                     {Variable::y, "y"},
                                     {Variable::p_x, "p_x"},
                                     {Variable::time, "t"}};
    return leaves[below(leaves.size())];
  }

  Sample prefixed(const Sample& a) {
    const std::string text = a.within(Binding::prefix);
    if (below(4) == 0)
      return {Expression::node(Operation::equal, {a.tree, 0}), "!" + text, Binding::prefix};
    return {Expression::node(Operation::negate, {a.tree}), "-" + text, Binding::prefix};
  }

  Sample power(const Sample& base, int depth) {
    const Sample exponent = below(3) == 0 ? prefixed(leaf()) : sample(below(2) == 0 ? 0 : depth);
    return {Expression::node(Operation::power, {base.tree, exponent.tree}),
            base.within(Binding::whole) + (below(2) == 0 ? "^" : "**") +
                exponent.within(Binding::prefix),
            Binding::power};
  }

  Sample choice(int depth) {
    const std::array parts{sample(depth), sample(depth), sample(depth)};
    return {
        Expression::node(Operation::choose, {parts[0].tree, parts[1].tree, parts[2].tree}),
        fmt::format("{} ? {} : {}", parts[0].within(Binding::either), parts[1].text, parts[2].text),
        Binding::condition};
  }

  Sample call(int depth) {
    const OperationInfo& function = all_operations()[below(all_operations().size())];
    if (function.name.empty()) return call(depth);
    std::vector<Expression> trees;
    std::string arguments;
    while (trees.size() < function.arity) {
      const Sample argument = sample(depth);
      arguments += (trees.empty() ? "" : ", ") + argument.text;
      trees.push_back(argument.tree);
    }
    return {Expression::node(function.operation, trees),
            fmt::format("{}({})", function.name, arguments)};
  }

  Sample infix(int depth) {
    struct Infix {
      std::string_view symbol;
      Operation operation;
      Binding binding;
    };
    using enum Operation;
    constexpr std::size_t arithmetic = 4;
    constexpr auto infixes = std::to_array<Infix>({{"+", add, Binding::sum},
                                                   {"-", subtract, Binding::sum},
                                                   {"*", multiply, Binding::product},
                                                   {"/", divide, Binding::product},
                                                   {"<", less, Binding::ordering},
                                                   {">", less, Binding::ordering},
                                                   {"<=", less_equal, Binding::ordering},
                                                   {">=", less_equal, Binding::ordering},
                                                   {"==", equal, Binding::equality},
                                                   {"!=", not_equal, Binding::equality},
                                                   {"&&", logical_and, Binding::both},
                                                   {"||", logical_or, Binding::either}});
    const auto [symbol, operation, binding] =
        infixes[below(below(3) == 0 ? infixes.size() : arithmetic)];
    const Sample a = sample(depth);
    const Sample b = sample(depth);
    return {Expression::node(operation, symbol[0] == '>' ? std::vector{b.tree, a.tree}
                                                         : std::vector{a.tree, b.tree}),
            fmt::format("{} {} {}",
                        a.within(binding == Binding::ordering ? tighter_than(binding) : binding),
                        symbol, b.within(tighter_than(binding))),
            binding};
  }

  std::mt19937 random_;
};

Expression simplified(const Expression& tree) {
  return fold<Expression>(tree, [](const Expression& node, std::vector<Expression> operands) {
    return operands.empty() ? node : compose(node.operation(), std::move(operands));
  });
}

/// Empty where a part of it is not finite or is huge, or where the sign of a 0 would decide.
std::optional<double> value_at(const Expression& expression, const PerAxis<double>& point) {
  const Tape tape({&expression, 1});
  const std::vector<double> values = evaluate_at(tape, point, 0.9);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto& [node, operands] = tape.entries[i];
    if (!(std::abs(values[i]) < 1e4)) return std::nullopt;
    if (node.operation() == Operation::atan2 && values[operands[0]] == 0) return std::nullopt;
  }
  return values[tape.outputs.front()];
}

TEST_CASE("the text of any tree parses to that tree") {
  Generator generator(1);
  for (int i = 0; i < samples; ++i) {
    const Sample sample = generator.sample();
    INFO(sample.text);
    const Tape both(std::array{expression_of(sample.text), simplified(sample.tree)});
    REQUIRE(both.outputs[0] == both.outputs[1]);
  }
}

TEST_CASE("simplifying keeps the value of any tree") {
  Generator generator(2);
  int compared = 0;
  for (int i = 0; i < samples; ++i) {
    const Sample sample = generator.sample();
    const PerAxis<double> point = generator.point();
    const std::optional<double> expected = value_at(sample.tree, point);
    if (!expected) continue;
    INFO(sample.text);
    const Tape tape(std::array{simplified(sample.tree)});
    check_near(evaluate_at(tape, point, 0.9)[tape.outputs.front()], *expected, 1e-11);
    ++compared;
  }
  CHECK(compared > samples / 2);
}

TEST_CASE("the values of any tree stay within its bounds") {
  Generator generator(4);
  int bounded = 0;
  for (int i = 0; i < samples; ++i) {
    const Sample sample = generator.sample();
    const std::array corners{generator.point(), generator.point()};
    const auto [least, most] =
        bounds_of(simplified(sample.tree), [&](Variable variable) -> Interval {
          if (variable == Variable::time) return {0, 1};
          const auto [low, high] =
              std::minmax(corners[0][axis_of(variable)], corners[1][axis_of(variable)]);
          return {low, high};
        });
    if (!std::isfinite(most - least)) continue;
    ++bounded;
    for (int j = 0; j < 20; ++j) {
      PerAxis<double> point = generator.point();
      for (const Axis axis : all_axes) {
        point[axis] = std::lerp(corners[0][axis], corners[1][axis], std::abs(point[axis]) / 2.1);
      }
      const Tape tape(std::array{simplified(sample.tree)});
      const double value = evaluate_at(tape, point, 0.9)[tape.outputs.front()];
      INFO(sample.text);
      REQUIRE(std::abs(std::clamp(value, least, most) - value) <= 1e-11 * (1 + std::abs(value)));
    }
  }
  CHECK(bounded > samples / 3);
}

TEST_CASE("the derivative of any tree agrees with differences, where those are smooth") {
  Generator generator(3);
  int sloping = 0;
  for (int i = 0; i < samples; ++i) {
    const Sample sample = generator.sample();
    const PerAxis<double> point = generator.point();
    const auto difference = [&](double h) {
      const auto moved = [&](double distance) {
        PerAxis<double> there = point;
        there[Axis::x] += distance;
        return value_at(sample.tree, there).value_or(std::nan(""));
      };
      return (moved(h) - moved(-h)) / (2 * h);
    };
    const double coarse = difference(2e-5);
    const double fine = difference(1e-5);
    if (!(std::abs(coarse - fine) <= 1e-7 * std::max(1.0, std::abs(fine)))) continue;

    // A formula may be undefined where the function is smooth. `slope_on_grid` sees to that.
    INFO(sample.text << " at x = " << point[Axis::x]);
    const Tape tape(std::array{derivative(expression_of(sample.text), Variable::x)});
    const double slope = evaluate_at(tape, point, 0.9)[tape.outputs.front()];
    if (!std::isfinite(slope)) continue;
    check_near(slope, fine, 1e-6);
    sloping += fine != 0 ? 1 : 0;
  }
  CHECK(sloping > samples / 5);
}

}  // namespace
}  // namespace wigner::testing
