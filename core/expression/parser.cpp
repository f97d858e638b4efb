#include "core/expression/parser.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/expression/table.hpp"
#include "support/text.hpp"

namespace wigner {
namespace {

constexpr int deepest_nesting = 200;

struct Infix {
  std::string_view symbol;
  int precedence;
  Operation operation;
  bool swapped = false;
};

constexpr int ordering_precedence = 4;

constexpr auto infixes = std::to_array<Infix>({
    {"||", 1, Operation::logical_or},
    {"&&", 2, Operation::logical_and},
    {"==", 3, Operation::equal},
    {"!=", 3, Operation::not_equal},
    {"<", ordering_precedence, Operation::less},
    {"<=", ordering_precedence, Operation::less_equal},
    {">", ordering_precedence, Operation::less, true},
    {">=", ordering_precedence, Operation::less_equal, true},
    {"+", 5, Operation::add},
    {"-", 5, Operation::subtract},
    {"*", 6, Operation::multiply},
    {"/", 6, Operation::divide},
});

const OperationInfo* find_function(std::string_view typed) {
  std::string name = lower_case(typed);
  if (name == "fabs") name = "abs";
  const auto found = std::ranges::find(all_operations(), name, &OperationInfo::name);
  return found == all_operations().end() ? nullptr : &*found;
}

/// Only another name of a function, or its letters in another order. A name that is merely close,
/// as coth is to cosh, is most often that of another function.
std::optional<std::string> function_meant_by(const std::string& name) {
  constexpr auto other_names = std::to_array<std::pair<std::string_view, const char*>>(
      {{"ln", "log"}, {"sgn", "sign"}, {"power", "pow"}, {"minimum", "min"}, {"maximum", "max"}});
  for (const auto& [other, own] : other_names) {
    if (name == other) return own;
  }
  const std::string shortened = name.starts_with("arc") ? name.front() + name.substr(3) : name;
  for (const OperationInfo& function : all_operations()) {
    if (std::ranges::is_permutation(shortened, function.name)) return std::string(function.name);
  }
  return std::nullopt;
}

std::string remedy_for_unknown_function(const std::string& name) {
  if (const auto meant = function_meant_by(lower_case(name))) {
    return fmt::format("did you mean {}?", *meant);
  }
  std::vector<std::string> names;
  for (const OperationInfo& operation : all_operations()) {
    if (!operation.name.empty()) names.emplace_back(operation.name);
  }
  return "the functions are " + format_list(names, "and");
}

/// Recursive descent, with precedence climbing for the infix operators.
class Parser {
 public:
  Parser(std::string_view text, const NameResolver& resolve)
      : tokens_(tokenize(text)), resolve_(resolve) {}

  Expression whole() {
    Expression result = conditional();
    if (next().kind != Token::Kind::end) refuse_after_value("an operator");
    return result;
  }

 private:
  [[nodiscard]] const Token& next() const { return tokens_[position_]; }

  bool accept(std::string_view symbol) {
    if (next().kind != Token::Kind::symbol || next().text != symbol) return false;
    ++position_;
    return true;
  }

  [[noreturn]] void refuse(const std::string& message) const {
    throw SyntaxError(next().offset, message);
  }

  [[noreturn]] void refuse_after_value(std::string_view expected) const {
    const std::string& before = tokens_[position_ - 1].text;
    const Token& found = next();
    if (found.kind == Token::Kind::end) refuse(fmt::format("{} is missing; add it", expected));
    if (found.text == "and" || found.text == "or" || found.text == "if") {
      refuse(fmt::format("'{}' is no operator; write && for and, || for or, and condition ? a : b",
                         found.text));
    }
    if (found.kind != Token::Kind::symbol || found.text == "(") {
      refuse(fmt::format("an operator is missing; write {}*{} to multiply", before, found.text));
    }
    if (found.text == ",") refuse("a comma stands outside a function; write decimals with a point");
    refuse(fmt::format("expected {}, not '{}'; check the brackets", expected, found.text));
  }

  void expect(std::string_view symbol) {
    if (!accept(symbol)) refuse_after_value(fmt::format("'{}'", symbol));
  }

  /// Every recursion passes through here, which bounds the stack.
  Expression nested(Expression (Parser::*rule)()) {
    if (++depth_ > deepest_nesting) {
      refuse(
          fmt::format("the expression is nested deeper than the limit of {}; name parts of it "
                      "under [parameters]",
                      deepest_nesting));
    }
    Expression result = (this->*rule)();
    --depth_;
    return result;
  }

  Expression conditional() {
    Expression condition = binary(1);
    if (!accept("?")) return condition;
    const Expression if_true = nested(&Parser::conditional);
    expect(":");
    return compose(Operation::choose, {condition, if_true, nested(&Parser::conditional)});
  }

  Expression binary(int lowest_precedence) {
    Expression left = unary();
    for (int previous_precedence = 0;;) {
      const auto* const infix = std::ranges::find(infixes, next().text, &Infix::symbol);
      if (infix == infixes.end() || infix->precedence < lowest_precedence) return left;
      if (infix->precedence == ordering_precedence && previous_precedence == ordering_precedence) {
        refuse("comparisons do not chain; write a < b && b < c");
      }
      previous_precedence = infix->precedence;
      ++position_;
      Expression right = binary(infix->precedence + 1);
      if (infix->swapped) std::swap(left, right);
      left = compose(infix->operation, {left, right});
    }
  }

  Expression unary() {
    if (accept("-")) return -nested(&Parser::unary);
    if (accept("+")) return nested(&Parser::unary);
    if (accept("!")) return compose(Operation::equal, {nested(&Parser::unary), 0});
    Expression base = primary();
    if (!accept("^")) return base;
    return compose(Operation::power, {base, nested(&Parser::unary)});
  }

  Expression primary() {
    if (accept("(")) {
      Expression inner = nested(&Parser::conditional);
      expect(")");
      return inner;
    }
    switch (next().kind) {
      case Token::Kind::number: return tokens_[position_++].value;
      case Token::Kind::name: return resolve_(tokens_[position_++]);
      case Token::Kind::function: return call(tokens_[position_++]);
      case Token::Kind::symbol:
        refuse(fmt::format("a value is missing before '{}'; add a number or a name", next().text));
      default: refuse("a value is missing at the end; add a number or a name");
    }
  }

  [[nodiscard]] Expression table_of(const Token& name) const {
    try {
      if (Expression meaning = resolve_(name); meaning.table()) return meaning;
    } catch (const SyntaxError&) {
      throw SyntaxError(name.offset, fmt::format("unknown function '{}'; {}", name.text,
                                                 remedy_for_unknown_function(name.text)));
    }
    throw SyntaxError(
        name.offset,
        fmt::format("'{0}' is not a function; write {0}*(...) to multiply", name.text));
  }

  Expression call(const Token& name) {
    const OperationInfo* const function = find_function(name.text);
    const Expression table = function == nullptr ? table_of(name) : 0;
    expect("(");
    std::vector<Expression> arguments{nested(&Parser::conditional)};
    while (accept(",")) arguments.push_back(nested(&Parser::conditional));
    expect(")");
    const std::size_t arity =
        function == nullptr ? table.table()->points().size() : function->arity;
    if (arguments.size() != arity) {
      throw SyntaxError(
          name.offset,
          fmt::format("{0} is given {1} argument{2}; write {0}({3})", name.text, arguments.size(),
                      arguments.size() == 1 ? "" : "s", arity == 1 ? "a" : "a, b"));
    }
    if (function != nullptr) return compose(function->operation, std::move(arguments));
    Expression value = look_up(table, arguments);
    if (value.variables().empty() && !beyond_tables(value).front().second.vanishes())
      throw SyntaxError(name.offset, fmt::format("this lies beyond the table {}", name.text));
    return value;
  }

  std::vector<Token> tokens_;
  const NameResolver& resolve_;
  std::size_t position_ = 0;
  int depth_ = 0;
};

}  // namespace

Expression parse_expression(std::string_view text, const NameResolver& resolve) {
  return Parser(text, resolve).whole();
}

bool is_function_name(std::string_view name) { return find_function(name) != nullptr; }

}  // namespace wigner
