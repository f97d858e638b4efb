#include "input/scope.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "input/toml_reader.hpp"
#include "support/text.hpp"

namespace wigner::config {
namespace {

constexpr std::string_view parameter_prefix = "parameters.";

constexpr auto variable_names = std::to_array<std::pair<std::string_view, Variable>>({
    {"x", Variable::x},
    {"y", Variable::y},
    {"p_x", Variable::p_x},
    {"p_y", Variable::p_y},
    {"t", Variable::time},
});

constexpr VariableSet second_freedom{Variable::y, Variable::p_y};

std::string list_of(VariableSet variables, bool has_y) {
  std::vector<std::string> names;
  for (const auto& [name, variable] : variable_names) {
    if (!has_y && second_freedom.contains(variable)) continue;
    if (variables.contains(variable)) names.emplace_back(name);
  }
  return format_list(names, "and");
}

/// Runs `read` on the text of an expression, and blames any fault in it on the key.
template <class Read>
auto blaming(const std::string& key, const std::string& text, Read read) {
  try {
    return read(text);
  } catch (const SyntaxError& error) {
    throw KeyError(key, error.pointing_into(text));
  }
}

/// A pair beside a whole grid of x and p_x stands for its first value.
bool has_two_freedoms(Document& document) {
  if (document.has("grid.y") || document.has("grid.p_y")) return true;
  if (is_tolerance_off(document)) return false;
  const bool has_a_grid = document.has("grid.x.points") && document.has("grid.p_x.points");
  return std::ranges::any_of(document.settings(), [&](const Setting& setting) {
    const auto& [key, value, origin] = setting;
    if (value.rows > 0) return value.rows == all_axes.size();
    if (value.is_array) return !has_a_grid && find_key(key)->may_be_pair();
    if (lies_within(key, "initial") && (key.ends_with(".y") || key.ends_with(".p_y"))) return true;
    if (find_key(key)->kind != Kind::expression) return false;
    return std::ranges::any_of(names_in(key, value.items.front()), [](const std::string& name) {
      return name == "y" || name == "p_y" || name == "py";
    });
  });
}

}  // namespace

bool is_tolerance_off(Document& document) {
  return to_text(document.take("accuracy.tolerance")) == "\"off\"";
}

std::vector<std::string> names_in(const std::string& key, const Scalar& item) {
  std::vector<std::string> names;
  if (const auto* const text = std::get_if<std::string>(&item)) {
    for (const Token& token : blaming(key, *text, tokenize)) {
      const bool is_called = token.kind == Token::Kind::function && !is_function_name(token.text);
      if (token.kind == Token::Kind::name || is_called) names.push_back(token.text);
    }
  }
  return names;
}

Scope::Scope(Document& document, const std::vector<TableFile>& tables)
    : document_(document), has_y_(has_two_freedoms(document)) {
  for (const auto& [name, variable] : variable_names) meanings_.emplace(name, variable);
  meanings_.emplace("px", Variable::p_x);
  meanings_.emplace("py", Variable::p_y);
  meanings_.emplace("i", Variable::imaginary_unit);
  meanings_.emplace("pi", std::numbers::pi);
  meanings_.emplace("M_PI", std::numbers::pi);

  const Value& mass = document.take("hamiltonian.mass");
  definitions_["hbar"] = {"hamiltonian.hbar", document.take("hamiltonian.hbar").items.front()};
  definitions_["mass_x"] = {"hamiltonian.mass", mass.items.front()};
  definitions_["mass_y"] = {"hamiltonian.mass", mass.items.back()};
  if (!mass.is_array) definitions_["mass"] = {"hamiltonian.mass", mass.items.front()};

  const std::vector<std::string> keys = document.keys_in("parameters");
  for (const std::string& key : keys) {
    const std::string name = key.substr(parameter_prefix.size());
    if (name == "hbar" || name == "mass" || definitions_.contains(name)) {
      throw KeyError(key, fmt::format("'{}' is reserved; set hamiltonian.{} instead", name,
                                      name == "hbar" ? "hbar" : "mass"));
    }
    if (meanings_.contains(name)) {
      throw KeyError(key, fmt::format("'{0}' is reserved; use another name, such as {0}_0", name));
    }
    definitions_[name] = {key, document.take(key).items.front(), true};
  }
  for (const TableFile& file : tables) {
    const std::string& name = file.table->name();
    if (name == "mass" || is_function_name(name) || definitions_.contains(name) ||
        meanings_.contains(name)) {
      throw KeyError(file.key,
                     fmt::format("the name '{0}' is taken; use another, such as my_{0}", name));
    }
    meanings_.emplace(name, Expression::of_table(file.table));
  }
  for (const std::string& key : keys) resolve(key.substr(parameter_prefix.size()));
  for (const auto& [name, definition] : definitions_) resolve(name);
}

/// Depth first with a stack of its own, since a chain of parameters may be as long as the config.
void Scope::resolve(const std::string& name) {
  std::vector<std::pair<std::string, std::vector<std::string>>> path;  // With what each needs.
  std::set<std::string> on_path;
  const auto enter = [&](const std::string& next) {
    const auto definition = definitions_.find(next);
    if (meanings_.contains(next) || definition == definitions_.end()) return;
    if (!on_path.insert(next).second) {
      std::string cycle;
      for (const auto& [link, needs] : path) {
        if (link == next || !cycle.empty()) cycle += link + " -> ";
      }
      throw KeyError(definition->second.key,
                     fmt::format("these names need each other in a cycle: {}{}; give one of them "
                                 "a value of its own",
                                 cycle, next));
    }
    path.emplace_back(next, names_in(definition->second.key, definition->second.item));
  };

  for (enter(name); !path.empty();) {
    auto& [current, needs] = path.back();
    if (needs.empty()) {
      meanings_.emplace(current, meaning_of(current, definitions_.at(current)));
      on_path.erase(current);
      path.pop_back();
    } else {
      const std::string next = needs.back();
      needs.pop_back();
      enter(next);
    }
  }
}

Expression Scope::meaning_of(const std::string& name, const Definition& definition) {
  const auto& [key, item, may_hold_variables] = definition;
  if (!may_hold_variables) return Expression::parameter(name, constant(key, item));
  Expression meaning =
      parse(key, item, all_config_variables | VariableSet{Variable::imaginary_unit});
  if (!meaning.variables().empty()) return meaning;
  return Expression::parameter(std::string(parameter_prefix) + name, constant(key, item));
}

namespace {

void refuse_usual_slips(const Token& name, VariableSet allowed) {
  const auto refusal = [&](const std::string& text) { return SyntaxError(name.offset, text); };
  if (name.text == "mass") throw refusal("the mass is a pair; write mass_x or mass_y");
  if ((name.text == "j" || name.text == "I") && allowed.contains(Variable::imaginary_unit)) {
    throw refusal(fmt::format(
        "'{}' is not defined; write i for the imaginary unit, or define it under [parameters]",
        name.text));
  }
  if (name.text == "e") throw refusal("'e' is not defined; write exp(...) for a power of e");
  if (is_function_name(name.text)) {
    throw refusal(fmt::format("'{0}' is a function; write {0}(...)", name.text));
  }
}

}  // namespace

Expression Scope::look_up(const Token& name, VariableSet allowed) {
  const auto refusal = [&](const std::string& text) { return SyntaxError(name.offset, text); };
  const auto found = meanings_.find(name.text);
  if (found != meanings_.end()) {
    const Expression& meaning = found->second;
    used_.insert(name.text);
    if (meaning.table() && name.kind != Token::Kind::function)
      throw refusal(fmt::format("'{0}' is a table; write {0}(...)", name.text));
    if (!has_y_ && meaning.variables().meets(second_freedom)) {
      throw refusal(
          fmt::format("'{}' cannot stand here, as [grid] has one degree of freedom; remove it, or "
                      "add the axes y and p_y",
                      name.text));
    }
    if (meaning.variables().within(allowed)) return meaning;
    if (meaning.variables().contains(Variable::imaginary_unit) &&
        !allowed.contains(Variable::imaginary_unit)) {
      throw refusal(
          fmt::format("this expression is real, so '{}' cannot stand in it; only psi, a filter and "
                      "an operator are complex",
                      name.text));
    }
    const std::string depends =
        definitions_.contains(name.text)
            ? ", which depends on " + list_of(meaning.variables(), has_y_) + ","
            : "";
    throw refusal(fmt::format("'{}'{} cannot stand here; use only {}{}the parameters", name.text,
                              depends, list_of(allowed, has_y_), allowed.empty() ? "" : ", and "));
  }
  refuse_usual_slips(name, allowed);
  std::vector<std::string> known;
  known.reserve(meanings_.size() + definitions_.size());
  for (const auto& [other, meaning] : meanings_) known.push_back(other);
  for (const auto& [other, definition] : definitions_) known.push_back(other);
  const bool may_be_a_slip = name.text.size() > 2 || lower_case(name.text) == "pi";
  const auto near = may_be_a_slip ? nearest_word(name.text, known) : std::nullopt;
  throw refusal(fmt::format("'{}' is not defined; {}define it under [parameters]", name.text,
                            near ? fmt::format("write {}, or ", *near) : ""));
}

Expression Scope::parse(const std::string& key, const Scalar& item, VariableSet allowed) {
  if (const auto number = number_in(item)) return *number;
  return blaming(key, std::get<std::string>(item), [&](const std::string& text) {
    return parse_expression(text, [&](const Token& name) { return look_up(name, allowed); });
  });
}

double Scope::constant(const std::string& key, const Scalar& item) {
  const double value = parse(key, item, {}).value();
  const Sign sign = find_key(key)->sign;
  if (std::isfinite(value) && (sign != Sign::positive || value > 0) &&
      (sign != Sign::not_negative || value >= 0)) {
    return value;
  }
  const bool is_text = std::holds_alternative<std::string>(item);
  throw wrong_value(key, to_text({item}) + (is_text ? fmt::format(", which is {}", value) : ""));
}

std::set<std::string> Scope::keys_used_by(const Scalar& item) const {
  std::set<std::string> keys;
  std::set<std::string> seen;
  for (std::vector<std::string> pending = names_in("", item); !pending.empty();) {
    const auto found = definitions_.find(pending.back());
    pending.pop_back();
    if (found == definitions_.end() || !seen.insert(found->first).second) continue;
    keys.insert(found->second.key);
    std::ranges::move(names_in("", found->second.item), std::back_inserter(pending));
  }
  return keys;
}

std::map<std::string, double> Scope::numbers() const {
  std::map<std::string, double> numbers;
  for (const auto& [name, definition] : definitions_) {
    const Expression& meaning = meanings_.at(name);
    if (definition.may_hold_variables && meaning.variables().empty())
      numbers[definition.key] = meaning.value();
  }
  return numbers;
}

Expression Scope::expression(const std::string& key, VariableSet allowed) {
  keys_read_[key] = {parse(key, document_.take(key).items.front(), allowed)};
  return keys_read_[key].front();
}

ComplexExpression Scope::complex_expression(const std::string& key, VariableSet allowed) {
  keys_read_[key] = {parse(key, document_.take(key).items.front(),
                           allowed | VariableSet{Variable::imaginary_unit})};
  try {
    return split_complex(keys_read_[key].front());
  } catch (const std::domain_error& error) {
    throw KeyError(key, error.what());
  }
}

std::array<std::int64_t, 2> Scope::integer_pair(const std::string& key) {
  const Pair numbers = pair(key);
  const auto whole = [&](double number) {
    const std::optional<std::int64_t> integer = whole_number(number);
    if (integer && find_key(key)->admits(*integer)) return *integer;
    throw wrong_value(key, fmt::format("{}, which gives {}", to_text(document_.take(key)), number));
  };
  const std::array integers{whole(numbers.front()), whole(numbers.back())};
  keys_read_[key] = {static_cast<double>(integers.front()), static_cast<double>(integers.back())};
  return integers;
}

std::vector<double> Scope::reals(const std::string& key) {
  std::vector<double> numbers;
  for (const Scalar& item : document_.take(key).items) numbers.push_back(constant(key, item));
  keys_read_[key] = {numbers.begin(), numbers.end()};
  return numbers;
}

std::array<Expression, 2> Scope::pair_in_time(const std::string& key) {
  const auto read = [&](const Scalar& item) {
    const Expression function = parse(key, item, {Variable::time});
    return function.variables().empty() ? constant(key, item) : function;
  };
  const Value& value = document_.take(key);
  const std::array functions{read(value.items.front()), read(value.items.back())};
  keys_read_[key] = {functions.begin(), functions.end()};
  return functions;
}

double Scope::real(const std::string& key) { return pair(key).front(); }

Pair Scope::pair(const std::string& key) {
  const Value& value = document_.take(key);
  const Pair numbers{constant(key, value.items.front()), constant(key, value.items.back())};
  keys_read_[key] = {numbers.begin(), numbers.end()};
  return numbers;
}

}  // namespace wigner::config
