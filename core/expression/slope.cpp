#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/expression/calculus.hpp"
#include "core/expression/evaluator.hpp"
#include "core/expression/separation.hpp"

namespace wigner {
namespace {

/// Where a comparison is a tie, the symbolic derivative has the slope of one side only.
bool may_have_kinks(const Expression& expression) {
  return std::ranges::any_of(Tape({&expression, 1}).entries, [](const Tape::Entry& entry) {
    return !entry.node.variables().empty() && info(entry.node.operation()).sharp;
  });
}

/// The function, followed by its switches. It can jump only where one of those changes its value.
std::vector<Expression> with_switches(const Expression& function) {
  using enum Operation;
  std::vector<Expression> result{function};
  for (const auto& [node, operands] : Tape({&function, 1}).entries) {
    if (node.variables().within({Variable::time})) continue;
    switch (node.operation()) {
      case less:
      case less_equal:
      case floor:
      case ceil:
      case round:
      case sign:
      case heaviside: result.push_back(node); break;
      case mod: result.push_back(compose(floor, {node.operands()[0] / node.operands()[1]})); break;
      case atan2: result.push_back(compose(less, {node.operands()[0], 0})); break;
      // As in abs(x)/x.
      case divide: result.push_back(compose(less, {node.operands()[1], 0})); break;
      default: break;
    }
  }
  std::erase_if(result, [](const Expression& a) { return a.variables().within({Variable::time}); });
  return result;
}

/// Looks along lines for a change of a switch, and compares the function on its two sides.
class JumpFinder {
 public:
  JumpFinder(std::span<const Expression> expressions, double time)
      : tape_(expressions), time_(time) {}

  std::optional<PerAxis<double>> on_line(PerAxis<double> point, Axis axis, const AxisGrid& grid) {
    // Finer than the grid, since a thin barrier can lie between two of its points.
    const Index parts = std::max<Index>(grid.points, 512);
    const double length = (grid.max - grid.min - grid.spacing()) / static_cast<double>(parts);
    const auto at = [&](double coordinate) {
      point[axis] = coordinate;
      return sample(point, coordinate);
    };
    Sample low = at(grid.min);
    for (Index part = 1; part <= parts; ++part) {
      Sample high = at(grid.min + static_cast<double>(part) * length);
      if (low.switches != high.switches && jumps_between(low, high, at)) return point;
      low = std::move(high);
    }
    return std::nullopt;
  }

 private:
  struct Sample {
    double coordinate;
    double value;
    std::vector<double> switches;
  };

  [[nodiscard]] Sample sample(const PerAxis<double>& point, double coordinate) const {
    const std::vector<double> values = evaluate_at(tape_, point, time_);
    Sample result{coordinate, values[tape_.outputs.front()], {}};
    for (const std::size_t output : std::span(tape_.outputs).subspan(1)) {
      result.switches.push_back(values[output]);
    }
    return result;
  }

  /// Where the function is continuous, its change shrinks with the interval.
  template <class At>
  static bool jumps_between(Sample low, Sample high, At at) {
    const double width = high.coordinate - low.coordinate;
    const double before = at(low.coordinate - width).value;
    const double after = at(high.coordinate + width).value;
    for (int halving = 0; halving < 24; ++halving) {
      Sample middle = at((low.coordinate + high.coordinate) / 2);
      (middle.switches == low.switches ? low : high) = std::move(middle);
    }
    const double variation = std::abs(low.value - before) + std::abs(after - high.value);
    const double rounding = 1e-12 * std::abs(low.value);
    return std::abs(high.value - low.value) > 1e-2 * variation + rounding;
  }

  Tape tape_;
  double time_;
};

}  // namespace

Expression slope_on_grid(const Expression& function, Axis axis, const Grid& grid) {
  // Terms in the other axes are left out, so that the slope of a separable function separates too.
  VariableSet others;
  for (const Axis other : all_axes) {
    if (other != axis) others = others | variables_of(other);
  }
  const std::optional<Sides> sides = split_sum(function, variables_of(axis), others);
  const Expression& part = sides ? sides->left : function;

  const Variable q = coordinate(axis);
  const auto offset = [&](std::string_view name, double spacings) {
    return Expression::parameter(fmt::format("{} {}", name, name_of(axis)),
                                 spacings * grid[axis].spacing());
  };
  const auto moved = [&](const Expression& f, const Expression& by) {
    return substitute(f, {{q, q + by}});
  };

  Expression symbolic = derivative(part, q);
  if (may_have_kinks(part)) {
    const Expression side = offset("side", 1e-8);
    symbolic = (moved(symbolic, side) + moved(symbolic, -side)) / 2;
  }
  const Expression h = offset("difference step", 1e-5);
  const Expression difference = (moved(part, h) - moved(part, -h)) / (2 * h);
  return compose(Operation::choose,
                 {compose(Operation::is_finite, {symbolic}), symbolic, difference});
}

std::optional<PerAxis<double>> find_jump(const Expression& function, const Grid& grid,
                                         AxisRange axes, double time) {
  const std::vector<Expression> expressions = with_switches(function);
  if (expressions.size() < 2) return std::nullopt;
  JumpFinder finder(expressions, time);
  for (const auto& [along, across] : {std::pair{axes.first, axes.last}, {axes.last, axes.first}}) {
    if (!grid.has(along)) continue;
    for (const double coordinate : grid[across].coordinates()) {
      PerAxis<double> point;
      point[across] = coordinate;
      if (const auto jump = finder.on_line(point, along, grid[along])) return jump;
    }
  }
  return std::nullopt;
}

}  // namespace wigner
