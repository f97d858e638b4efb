#include "core/expression/expression.hpp"

#include <algorithm>
#include <iterator>

#include "core/expression/table.hpp"
#include "core/expression/tape.hpp"

namespace wigner {

struct Expression::Node {
  Operation operation = Operation::number;
  Variable variable = Variable::time;
  VariableSet variables;
  double value = 0;
  std::string name;
  std::shared_ptr<const Table> table;
  std::vector<Expression> operands;

  Node() = default;
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;

  // A sum of many terms is a tree too deep to take apart by recursion.
  ~Node() {
    while (!operands.empty()) {
      const std::shared_ptr<Node> operand = std::move(operands.back().node_);
      operands.pop_back();
      if (operand.use_count() > 1) continue;
      std::ranges::move(operand->operands, std::back_inserter(operands));
      operand->operands.clear();
    }
  }
};

Expression::Expression(double number) : node_(std::make_shared<Node>()) { node_->value = number; }

Expression::Expression(Variable variable) : node_(std::make_shared<Node>()) {
  node_->operation = Operation::variable;
  node_->variable = variable;
  node_->variables = {variable};
}

Expression Expression::parameter(std::string name, double value) {
  Expression result(value);
  result.node_->operation = Operation::parameter;
  result.node_->name = std::move(name);
  return result;
}

Expression Expression::of_table(std::shared_ptr<const Table> table) {
  const auto address = reinterpret_cast<std::uintptr_t>(table->array().data());
  Expression result = parameter(table->name(), static_cast<double>(address));
  result.node_->operation = Operation::table;
  result.node_->table = std::move(table);
  return result;
}

Expression Expression::node(Operation operation, std::vector<Expression> operands) {
  auto node = std::make_shared<Node>();
  node->operation = operation;
  OperandArrays values{};
  for (std::size_t i = 0; i < operands.size(); ++i) {
    node->variables = node->variables | operands[i].variables();
    values.at(i) = &operands[i].node_->value;
  }
  if (node->variables.empty()) info(operation).apply(values, &node->value, 1);
  node->operands = std::move(operands);
  return Expression(std::move(node));
}

Operation Expression::operation() const { return node_->operation; }
std::span<const Expression> Expression::operands() const { return node_->operands; }
VariableSet Expression::variables() const { return node_->variables; }
double Expression::value() const { return node_->value; }
Variable Expression::variable() const { return node_->variable; }
const std::string& Expression::name() const { return node_->name; }
const std::shared_ptr<const Table>& Expression::table() const { return node_->table; }

Expression operator-(const Expression& a) { return compose(Operation::negate, {a}); }

Expression operator+(const Expression& a, const Expression& b) {
  return compose(Operation::add, {a, b});
}

Expression operator-(const Expression& a, const Expression& b) {
  return compose(Operation::subtract, {a, b});
}

Expression operator*(const Expression& a, const Expression& b) {
  return compose(Operation::multiply, {a, b});
}

Expression operator/(const Expression& a, const Expression& b) {
  return compose(Operation::divide, {a, b});
}

bool is_same_tree(const Expression& a, const Expression& b) {
  const Tape tape(std::array{a, b});
  return tape.outputs.front() == tape.outputs.back();
}

Expression substitute(const Expression& expression, const Substitution& substitution) {
  const auto occurs = [&](const auto& change) {
    return expression.variables().contains(change.first);
  };
  if (std::ranges::none_of(substitution, occurs)) return expression;
  return fold<Expression>(expression, [&](const Expression& node, auto operands) {
    if (node.variables().empty()) return node;
    if (node.operation() != Operation::variable) {
      return compose(node.operation(), std::move(operands));
    }
    for (const auto& [variable, replacement] : substitution) {
      if (variable == node.variable()) return replacement;
    }
    return node;
  });
}

}  // namespace wigner
