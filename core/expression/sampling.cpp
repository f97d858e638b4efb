#include "core/expression/sampling.hpp"

#include <utility>

#include "core/expression/features.hpp"

namespace wigner {

double quasi_random(std::size_t n, std::size_t dimension) {
  constexpr std::array primes{2, 3, 5, 7, 11};
  const double value = 0.5 + static_cast<double>(n) * std::sqrt(primes.at(dimension));
  return value - std::floor(value);
}

Points points_within(const Region& region, std::size_t count) {
  Points points{count, {}, {}};
  for (std::size_t n = 0; n < count; ++n) {
    for (const Axis axis : all_axes) {
      points.coordinates[axis].push_back(
          region.axes[axis].at(quasi_random(n, static_cast<std::size_t>(axis))));
    }
    points.times.push_back(region.time.at(quasi_random(n, all_axes.size())));
  }
  return points;
}

std::vector<double> evaluate_on(const Expression& expression, const Points& points) {
  return evaluate_on(Tape({&expression, 1}), points);
}

std::vector<double> evaluate_on(const Tape& tape, const Points& points) {
  constexpr std::size_t block = 128;
  std::vector<double> work(tape.entries.size() * block);
  std::vector<double> results(points.count);
  for (std::size_t first = 0; first < points.count; first += block) {
    const std::size_t count = std::min(block, points.count - first);
    for (std::size_t entry = 0; entry < tape.entries.size(); ++entry) {
      const auto& [node, operands] = tape.entries[entry];
      double* const values = &work[entry * block];
      if (node.variables().empty()) {
        if (first == 0) std::fill_n(values, block, node.value());
      } else if (node.operation() == Operation::variable) {
        const std::vector<double>& given = node.variable() == Variable::time
                                               ? points.times
                                               : points.coordinates[axis_of(node.variable())];
        if (!given.empty()) std::copy_n(&given[first], count, values);
      } else {
        OperandArrays arrays{};
        for (std::size_t i = 0; i < operands.size(); ++i) arrays[i] = &work[operands[i] * block];
        info(node.operation()).apply(arrays, values, count);
      }
    }
    std::copy_n(&work[tape.outputs.front() * block], count, &results[first]);
  }
  return results;
}

Points telling_times(const Expression& of_time, const Interval& span) {
  constexpr int intervals = 256;
  Points points{1, {}, {span.least}};
  if (of_time.variables().empty()) return points;
  for (int i = 1; i <= intervals; ++i) points.times.push_back(span.at(1.0 * i / intervals));
  std::vector<double> switches = switch_times(of_time, span);
  switches.push_back(span.most);
  double before = span.least;
  for (const double time : switches) {
    if (time > before) points.times.push_back((std::exchange(before, time) + time) / 2);
  }
  const Region region{{}, span};
  for (const Region& piece : pieces_of_peaks(of_time, region, region))
    points.times.push_back(piece.time.at(0.5));
  std::ranges::sort(points.times);
  points.count = points.times.size();
  return points;
}

double largest_on(const Expression& expression, const Points& points) {
  double largest = 0;
  for (const double value : evaluate_on(expression, points)) {
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
  }
  return largest;
}

}  // namespace wigner
