#include "observables/multiplied_out.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "core/expression/evaluator.hpp"
#include "core/expression/separation.hpp"

namespace wigner {
namespace {

/// The products may be this much larger than the weight gets on the grid, which costs two digits.
constexpr double most_cancellation = 100;

/// `outputs` are the weight and then its products. It looks at the start, at the end and between.
bool cancels(const Tape& tape, const Grid& grid, const Timeline& timeline) {
  constexpr int points_at_a_time = 64;
  std::minstd_rand numbers;  // The standard fixes its sequence.
  for (const double share : {0.0, 0.37, 1.0}) {
    double largest_weight = 0;
    double largest_products = 0;
    for (int sample = 0; sample < points_at_a_time; ++sample) {
      PerAxis<double> point;
      for (const Axis axis : grid.axes()) {
        point[axis] = grid[axis].min +
                      static_cast<double>(numbers() % grid[axis].points) * grid[axis].spacing();
      }
      const std::vector<double> values = evaluate_at(tape, point, share * timeline.end);
      double products = 0;
      for (const std::size_t output : std::span(tape.outputs).subspan(1))
        products += std::abs(values[output]);
      if (!std::isfinite(products)) return true;
      largest_weight = std::max(largest_weight, std::abs(values[tape.outputs.front()]));
      largest_products = std::max(largest_products, products);
    }
    if (largest_products > most_cancellation * largest_weight) return true;
  }
  return false;
}

}  // namespace

Expression multiplied_out(const Expression& weight, const Grid& grid, const Timeline& timeline) {
  const VariableSet positions = variables_of(position_axes);
  const VariableSet momenta = variables_of(momentum_axes);
  if (split_products(weight, positions, momenta)) return weight;
  const auto products = split_products(weight, positions, momenta, true);
  if (!products) return weight;

  std::vector<Expression> outputs{weight};
  Expression sum = 0;
  for (const auto& [f, g] : *products) sum = sum + outputs.emplace_back(f * g);
  return cancels(Tape(outputs), grid, timeline) ? weight : sum;
}

}  // namespace wigner
