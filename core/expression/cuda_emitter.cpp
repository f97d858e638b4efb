#include "core/expression/cuda_emitter.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <utility>

#include "core/expression/table.hpp"
#include "core/expression/tape.hpp"

namespace wigner {
namespace {

/// Half of the 64 KiB of constant memory. Any more go to global memory.
constexpr std::size_t most_values_in_constant_memory = 4096;

/// Marks what feeds a sharp operation. Those entries are rounded exactly as on the CPU, so that
/// both land on the same side of a jump; the rest may use fused multiply-adds and reciprocals.
std::vector<bool> entries_to_round_exactly(const Tape& tape) {
  std::vector<bool> exact(tape.entries.size());
  for (std::size_t position = exact.size(); position-- > 0;) {
    const auto& [node, operands] = tape.entries[position];
    if (!exact[position] && !info(node.operation()).sharp) continue;
    for (const std::size_t operand : operands) exact[operand] = true;
  }
  return exact;
}

std::string_view pattern_of(Operation operation, bool exact) {
  // The compiler never fuses this product into an addition.
  return exact && operation == Operation::multiply ? "__dmul_rn({}, {})" : info(operation).cuda;
}

}  // namespace

std::string cuda_literal(double value) {
  if (!std::isfinite(value)) {
    return fmt::format("__longlong_as_double({}LL)", std::bit_cast<std::int64_t>(value));
  }
  return std::signbit(value) ? fmt::format("({:a})", value) : fmt::format("{:a}", value);
}

std::string CudaEmitter::constant(const Expression& expression) {
  if (expression.is_number()) return cuda_literal(expression.value());
  if (const std::shared_ptr<const Table>& table = expression.table()) {
    const std::shared_ptr<const std::vector<double>> array(table, &table->array());
    const auto known = std::ranges::find(arrays_, array, &ConstantArray::values);
    if (known != arrays_.end()) return fmt::format("constants[{}]", known->constant);
    arrays_.push_back({constants_.size(), array});
  }
  constants_.push_back(expression.value());
  if (first_own_ && !expression.table())
    return fmt::format("constants[own + {}]", constants_.size() - 1 - *first_own_);
  return fmt::format("constants[{}]", constants_.size() - 1);
}

std::vector<std::string> CudaEmitter::statements(std::span<const Expression> expressions) {
  const Tape tape(expressions);
  const std::vector<bool> exact = entries_to_round_exactly(tape);
  std::vector<std::string> names(tape.entries.size());
  const auto name_of_entry = [&](std::size_t position) {
    if (names[position].empty()) names[position] = constant(tape.entries[position].node);
    return names[position];
  };

  for (std::size_t position = 0; position < names.size(); ++position) {
    const auto& [node, operands] = tape.entries[position];
    if (node.variables().empty()) continue;
    if (node.operation() == Operation::variable) {
      names[position] = fmt::format("at.value[{}]", static_cast<int>(node.variable()));
      continue;
    }
    std::string value;
    if (node.operation() == Operation::divide && !exact[position] &&
        node.operands()[1].variables().empty()) {
      value = name_of_entry(operands[0]) + " * ";
      value += constant(1 / node.operands()[1]);
    } else {
      std::array<std::string, most_operands> a;
      for (std::size_t i = 0; i < operands.size(); ++i) a[i] = name_of_entry(operands[i]);
      const std::string_view pattern = pattern_of(node.operation(), exact[position]);
      value = fmt::format(fmt::runtime(pattern), a[0], a[1], a[2], a[3]);
    }
    names[position] = fmt::format("v{}", position);
    functions_ += fmt::format("  const double {} = {};\n", names[position], value);
  }

  std::vector<std::string> results;
  results.reserve(tape.outputs.size());
  for (const std::size_t position : tape.outputs) results.push_back(name_of_entry(position));
  return results;
}

void CudaEmitter::function(std::string_view name, const Expression& expression) {
  functions_ += fmt::format("\ninline double {}(const Point& at) {{\n", name);
  const std::string result = statements({&expression, 1}).front();
  functions_ += fmt::format("  return {};\n}}\n", result);
}

void CudaEmitter::all_of(std::string_view name, std::span<const Expression> expressions) {
  functions_ += fmt::format("\ninline void {}(const Point& at, double* results) {{\n", name);
  const std::vector<std::string> results = statements(expressions);
  for (std::size_t i = 0; i < results.size(); ++i) {
    functions_ += fmt::format("  results[{}] = {};\n", i, results[i]);
  }
  functions_ += "}\n";
}

void CudaEmitter::one_of(std::string_view name, std::span<const Expression> expressions) {
  // Expressions that differ only in their parameters share their code, which is quicker to compile.
  const std::string written = std::exchange(functions_, {});
  std::vector<std::string> bodies;
  std::vector<std::string> labels;
  std::string starts;
  for (std::size_t i = 0; i < expressions.size(); ++i) {
    first_own_ = constants_.size();
    const std::string result = statements(expressions.subspan(i, 1)).front();
    const std::string body = fmt::format("{}  return {};", std::exchange(functions_, {}), result);
    const std::size_t number = std::ranges::find(bodies, body) - bodies.begin();
    if (number == bodies.size()) {
      bodies.push_back(body);
      labels.emplace_back();
    }
    labels[number] += fmt::format("case {}: ", i);
    starts += fmt::format("{}, ", *first_own_);
  }
  first_own_.reset();
  functions_ = fmt::format(
      "{0}\n__device__ constexpr int {1}_starts[] = {{{2}0}};\n"
      "inline double {1}(int which, const Point& at) {{\n"
      "[[maybe_unused]] const int own = {1}_starts[which];\nswitch (which) {{\n",
      written, name, starts);
  for (std::size_t i = 0; i < bodies.size(); ++i)
    functions_ += fmt::format("{}{{\n{}\n}}\n", labels[i], bodies[i]);
  functions_ += "}\nreturn 0;\n}\n";
}

std::string CudaEmitter::source() const {
  if (constants_.empty()) return functions_;
  const bool few = constants_.size() <= most_values_in_constant_memory;
  return fmt::format("extern \"C\" {{\n{} double constants[{}];\n}}\n{}",
                     few ? "__constant__" : "__device__", constants_.size(), functions_);
}

}  // namespace wigner
