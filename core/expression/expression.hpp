#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/expression/operation.hpp"
#include "core/expression/variable.hpp"

namespace wigner {

class Table;

/// An immutable tree of real operations. Copies share their nodes.
///
/// A number is part of a kernel's source. A parameter is a value that the kernel reads when it
/// runs, so nothing may simplify or branch on it: a new value would then need a new kernel.
class Expression {
 public:
  Expression(double number = 0);  // NOLINT(*-explicit-*): so that formulas read as formulas
  Expression(Variable variable);  // NOLINT(*-explicit-*)
  static Expression parameter(std::string name, double value);

  /// A leaf for `look_up`. Its value is the address of the table's array.
  static Expression of_table(std::shared_ptr<const Table> table);

  /// The node as it is given. `compose` simplifies it first.
  static Expression node(Operation operation, std::vector<Expression> operands);

  [[nodiscard]] Operation operation() const;
  [[nodiscard]] std::span<const Expression> operands() const;
  [[nodiscard]] VariableSet variables() const;

  [[nodiscard]] double value() const;             ///< If it has no variables.
  [[nodiscard]] Variable variable() const;        ///< If it is a variable.
  [[nodiscard]] const std::string& name() const;  ///< If it is a parameter or a table.
  [[nodiscard]] const std::shared_ptr<const Table>& table() const;  ///< Null unless it is one.

  /// Whether it is constant and 0, be it as a number or through the values of parameters.
  [[nodiscard]] bool vanishes() const { return variables().empty() && value() == 0; }

  [[nodiscard]] bool is_number() const { return operation() == Operation::number; }
  [[nodiscard]] bool is_number(double number) const { return is_number() && value() == number; }

  /// Equal for copies of one expression.
  [[nodiscard]] const void* identity() const { return node_.get(); }

 private:
  struct Node;
  explicit Expression(std::shared_ptr<Node> node) : node_(std::move(node)) {}

  std::shared_ptr<Node> node_;
};

/// The operation on these operands, simplified.
Expression compose(Operation operation, std::vector<Expression> operands);

Expression operator-(const Expression& a);
Expression operator+(const Expression& a, const Expression& b);
Expression operator-(const Expression& a, const Expression& b);
Expression operator*(const Expression& a, const Expression& b);
Expression operator/(const Expression& a, const Expression& b);

/// Parameters count by their names and values, and tables by their names.
bool is_same_tree(const Expression& a, const Expression& b);

using Substitution = std::vector<std::pair<Variable, Expression>>;

/// Replaces all the given variables at once.
Expression substitute(const Expression& expression, const Substitution& substitution);

}  // namespace wigner
