#include <algorithm>
#include <random>

#include "core/expression/evaluator.hpp"
#include "core/expression/separation.hpp"
#include "observables/series.hpp"

namespace wigner {
namespace {

/// The products may be this much larger than what they sum to, which costs two digits.
constexpr double most_cancellation = 100;

/// For each entry of a tape, the sum of the sizes of the products that it multiplies out to.
std::vector<double> sizes_of_products(const Tape& tape, const std::vector<double>& values) {
  std::vector<double> sizes;
  sizes.reserve(values.size());
  for (const Tape::Entry& entry : tape.entries) {
    const Expression& node = entry.node;
    const auto of = [&](std::size_t operand) { return sizes[entry.operands[operand]]; };
    const bool is_mixed = node.variables().meets(variables_of(position_axes)) &&
                          node.variables().meets(variables_of(momentum_axes));
    switch (is_mixed ? node.operation() : Operation::number) {
      case Operation::negate: sizes.push_back(of(0)); break;
      case Operation::add:
      case Operation::subtract: sizes.push_back(of(0) + of(1)); break;
      case Operation::multiply: sizes.push_back(of(0) * of(1)); break;
      case Operation::divide: sizes.push_back(of(0) / of(1)); break;
      default: sizes.push_back(std::abs(values[sizes.size()]));
    }
  }
  return sizes;
}

/// Whether any part of the weight stays far smaller than its products, over a sample of the grid at
/// the start, at the end or between. A weight that is 0 all over the sample counts too.
bool may_cancel(const Expression& weight, const Grid& grid, const Timeline& timeline) {
  constexpr int points_at_a_time = 64;
  const Tape tape({&weight, 1});
  std::minstd_rand numbers;  // The standard fixes its sequence.
  bool is_seen = false;
  for (const double share : {0.0, 0.37, 1.0}) {
    std::vector<double> largest_values(tape.entries.size());
    std::vector<double> largest_sizes(tape.entries.size());
    for (int sample = 0; sample < points_at_a_time; ++sample) {
      PerAxis<double> point;
      for (const Axis axis : grid.axes()) {
        point[axis] = grid[axis].min +
                      static_cast<double>(numbers() % grid[axis].points) * grid[axis].spacing();
      }
      const std::vector<double> values = evaluate_at(tape, point, timeline.time_at(share));
      const std::vector<double> sizes = sizes_of_products(tape, values);
      if (!std::isfinite(sizes[tape.outputs.front()])) return true;
      for (std::size_t entry = 0; entry < values.size(); ++entry) {
        largest_values[entry] = std::max(largest_values[entry], std::abs(values[entry]));
        largest_sizes[entry] = std::max(largest_sizes[entry], sizes[entry]);
      }
    }
    for (std::size_t entry = 0; entry < tape.entries.size(); ++entry) {
      if (largest_sizes[entry] > most_cancellation * largest_values[entry]) return true;
    }
    is_seen = is_seen || largest_values[tape.outputs.front()] > 0;
  }
  return !is_seen;
}

}  // namespace

Expression multiplied_out(const Expression& weight, const Grid& grid, const Timeline& timeline) {
  const VariableSet positions = variables_of(position_axes);
  const VariableSet momenta = variables_of(momentum_axes);
  if (split_products(weight, positions, momenta)) return weight;
  const auto products = split_products(weight, positions, momenta, true);
  if (!products || may_cancel(weight, grid, timeline)) return weight;

  Expression sum = 0;
  for (const auto& [f, g] : *products) sum = sum + f * g;
  return sum;
}

}  // namespace wigner
