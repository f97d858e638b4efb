#pragma once

#include <set>

#include "core/expression/complex.hpp"
#include "core/expression/parser.hpp"
#include "core/grid.hpp"
#include "core/timeline.hpp"
#include "input/document.hpp"
#include "physics/description.hpp"

namespace wigner::config {

/// What the expressions of each key stand for: two numbers for a real or an integer, or one tree.
using Meanings = std::map<std::string, std::vector<Expression>>;

/// The names that an item uses, if it is an expression.
std::vector<std::string> names_in(const std::string& key, const Scalar& item);

/// Whether accuracy.tolerance is "off".
bool is_tolerance_off(Document& document);

/// Reads the keys that may hold expressions, and knows the names that those may use: variables,
/// pi, the parameters, hbar and the masses. Every fault is a KeyError.
class Scope {
 public:
  /// Resolves all parameters, which may use each other in any order.
  explicit Scope(Document& document, const std::vector<TableFile>& tables = {});

  [[nodiscard]] bool has_y() const { return has_y_; }

  Expression expression(const std::string& key, VariableSet allowed);
  ComplexExpression complex_expression(const std::string& key, VariableSet allowed);
  double real(const std::string& key);
  Pair pair(const std::string& key);
  std::vector<double> reals(const std::string& key);

  /// For a key that may vary.
  std::array<Expression, 2> pair_in_time(const std::string& key);

  std::int64_t integer(const std::string& key) { return integer_pair(key).front(); }
  std::array<std::int64_t, 2> integer_pair(const std::string& key);

  /// For a key that is not among those of the document.
  double number(const std::string& key, const Scalar& item) { return parse(key, item, {}).value(); }

  /// The keys that define the names in this item, and in turn the names in those.
  [[nodiscard]] std::set<std::string> keys_used_by(const Scalar& item) const;

  /// In the expressions read so far.
  [[nodiscard]] const std::set<std::string>& used_names() const { return used_; }

  [[nodiscard]] const Meanings& keys_read() const { return keys_read_; }

  /// The parameters that have no variables, by their keys.
  [[nodiscard]] std::map<std::string, double> numbers() const;

 private:
  /// A name whose meaning is one item of a key's value.
  struct Definition {
    std::string key;
    Scalar item;
    bool may_hold_variables = false;
  };

  void resolve(const std::string& name);
  Expression meaning_of(const std::string& name, const Definition& definition);
  Expression parse(const std::string& key, const Scalar& item, VariableSet allowed);
  double constant(const std::string& key, const Scalar& item);
  Expression look_up(const Token& name, VariableSet allowed);

  Document& document_;
  bool has_y_;
  std::map<std::string, Definition> definitions_;
  std::map<std::string, Expression> meanings_;
  std::set<std::string> used_;
  Meanings keys_read_;
};

inline constexpr VariableSet all_config_variables{Variable::x, Variable::y, Variable::p_x,
                                                  Variable::p_y, Variable::time};

}  // namespace wigner::config
