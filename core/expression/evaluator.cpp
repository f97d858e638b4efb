#include "core/expression/evaluator.hpp"

#include <algorithm>
#include <atomic>
#include <limits>
#include <mutex>

#include "core/expression/bounds.hpp"
#include "core/expression/functions.hpp"
#include "core/parallel.hpp"

namespace wigner {
namespace {

/// The axis along which an array with these extents is contiguous.
Axis last_varying(const GridIndex& extents) {
  Axis last = Axis::x;
  for (const Axis axis : all_axes) {
    if (extents[axis] > 1) last = axis;
  }
  return last;
}

/// For the threads that evaluate an array with these extents, line by line.
std::vector<LineEvaluator> evaluators_for(const Expression& expression, const Grid& grid,
                                          const GridIndex& extents) {
  const Axis along = last_varying(extents);
  const auto make = [&] { return LineEvaluator({&expression, 1}, grid, along, extents[along]); };
  return for_each_thread(make, threads_for(volume(extents)));
}

}  // namespace

std::array<std::vector<double>, axis_variable_count> variable_tables(const Grid& grid) {
  std::array<std::vector<double>, axis_variable_count> tables;
  for (const Axis axis : all_axes) {
    AxisGrid whole = grid[axis];
    const AxisGrid::Part part = whole.place();
    whole.points = part.whole;
    const auto set = [&](Variable variable, std::vector<double> values) {
      for (Index j = 0; whole.part && j < grid[axis].points; ++j)
        values[j] = values[part.first + j * part.stride];
      values.resize(grid[axis].points);
      tables[static_cast<std::size_t>(variable)] = std::move(values);
    };
    set(coordinate(axis), whole.coordinates());
    set(wave_number(axis), whole.wave_numbers());
    set(nyquist_wave(axis), whole.nyquist_waves());
  }
  return tables;
}

LineEvaluator::LineEvaluator(std::span<const Expression> expressions, const Grid& grid, Axis along,
                             Index length)
    : tape_(expressions),
      tables_(variable_tables(grid)),
      along_(along),
      length_(length),
      values_(tape_.entries.size() * length_) {}

void LineEvaluator::evaluate(const GridIndex& index, double time) {
  const bool first_line = !evaluated_;
  VariableSet moved = time_ == time ? VariableSet{} : VariableSet{Variable::time};
  for (const Axis axis : all_axes) {
    if (axis != along_ && index[axis] != index_[axis]) moved = moved | variables_of(axis);
  }
  index_ = index;
  time_ = time;
  evaluated_ = true;
  for (std::size_t position = 0; position < tape_.entries.size(); ++position) {
    if (first_line || tape_.entries[position].node.variables().meets(moved)) {
      evaluate_entry(position);
    }
  }
}

void LineEvaluator::evaluate_entry(std::size_t position) {
  const auto& [node, operands] = tape_.entries[position];
  double* const line = &values_[position * length_];
  const bool varies_on_line = node.variables().meets(variables_of(along_));
  const std::size_t count = varies_on_line ? length_ : 1;

  if (node.variables().empty()) {
    line[0] = node.value();
  } else if (node.operation() != Operation::variable) {
    OperandArrays arrays{};
    for (std::size_t i = 0; i < operands.size(); ++i) arrays[i] = &values_[operands[i] * length_];
    info(node.operation()).apply(arrays, line, count);
  } else if (node.variable() == Variable::time) {
    line[0] = time_;
  } else {
    const std::vector<double>& table = tables_[static_cast<std::size_t>(node.variable())];
    std::copy_n(&table[varies_on_line ? 0 : index_[axis_of(node.variable())]], count, line);
  }
  if (!varies_on_line) std::fill_n(line + 1, length_ - 1, line[0]);
}

std::span<const double> LineEvaluator::operator[](std::size_t expression) const {
  return {&values_[tape_.outputs[expression] * length_], length_};
}

std::vector<double> evaluate_at(const Tape& tape, const PerAxis<double>& point, double time) {
  std::vector<double> values(tape.entries.size());
  for (std::size_t position = 0; position < values.size(); ++position) {
    const auto& [node, operands] = tape.entries[position];
    if (node.variables().empty()) {
      values[position] = node.value();
    } else if (node.operation() == Operation::variable) {
      values[position] = node.variable() == Variable::time ? time : point[axis_of(node.variable())];
    } else {
      OperandArrays arrays{};
      for (std::size_t i = 0; i < operands.size(); ++i) arrays[i] = &values[operands[i]];
      info(node.operation()).apply(arrays, &values[position], 1);
    }
  }
  return values;
}

GridIndex extents_of(VariableSet variables, const Grid& grid) {
  GridIndex extents;
  for (const Axis axis : all_axes) {
    extents[axis] = variables.meets(variables_of(axis)) ? grid[axis].points : 1;
  }
  return extents;
}

std::vector<double> tabulate(const Expression& expression, const Grid& grid, AxisRange axes) {
  const GridIndex extents = extents_of(variables_of(axes), grid);
  std::vector<double> values(volume(extents));
  const Index length = extents[last_varying(extents)];
  auto evaluators = evaluators_for(expression, grid, extents);
  parallel_for(volume(extents) / length, evaluators, [&](Index line, LineEvaluator& evaluator) {
    evaluator.evaluate(unflatten(line * length, extents), 0);
    std::ranges::copy(evaluator[0], values.begin() + line * length);
  });
  return values;
}

Interval bounds_on(const Expression& expression, const Grid& grid, double time) {
  const auto tables = variable_tables(grid);
  return bounds_of(expression, [&](Variable variable) -> Interval {
    if (variable == Variable::time) return {time, time};
    const auto [least, most] = std::ranges::minmax(tables[static_cast<std::size_t>(variable)]);
    return {least, most};
  });
}

std::optional<GridIndex> find_non_finite(const Expression& expression, const Grid& grid,
                                         double time) {
  // For most expressions this saves a pass over the whole grid.
  if (bounds_on(expression, grid, time).is_finite()) return std::nullopt;

  const GridIndex extents = extents_of(expression.variables(), grid);
  const Index length = extents[last_varying(extents)];
  const Index count = volume(extents);
  auto evaluators = evaluators_for(expression, grid, extents);

  std::atomic<Index> first = count;
  std::mutex mutex;
  parallel_for(count / length, evaluators, [&](Index line, LineEvaluator& evaluator) {
    if (line * length > first) return;
    evaluator.evaluate(unflatten(line * length, extents), time);
    const std::span<const double> values = evaluator[0];
    const auto found = std::ranges::find_if_not(values, functions::is_finite);
    if (found == values.end()) return;
    const std::lock_guard lock(mutex);
    first = std::min(first.load(), line * length + (found - values.begin()));
  });
  if (first == count) return std::nullopt;
  return unflatten(first, extents);
}

bool holds_anywhere(const Expression& condition, const Grid& grid) {
  const double marker = std::numeric_limits<double>::infinity();
  return find_non_finite(compose(Operation::choose, {condition, marker, 0}), grid, 0).has_value();
}

}  // namespace wigner
