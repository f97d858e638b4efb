#pragma once

#include <functional>
#include <stdexcept>

#include "core/expression/expression.hpp"

namespace wigner {

/// A fault in the text of an expression. The message says what to write instead.
class SyntaxError : public std::runtime_error {
 public:
  SyntaxError(std::size_t offset, const std::string& message)
      : std::runtime_error(message), offset_(offset) {}

  /// The message with its column, then the text with a mark under that column.
  [[nodiscard]] std::string pointing_into(std::string_view text) const;

 private:
  std::size_t offset_;  ///< In bytes.
};

struct Token {
  enum class Kind : std::uint8_t { number, name, function, symbol, end };

  Kind kind = Kind::end;
  std::string text;  ///< A symbol in its plain spelling: "^" for "**", "-" for a typographic minus.
  std::size_t offset = 0;
  double value = 0;  ///< Of a number.
};

/// The tokens of an expression, with Kind::end last. A name before a bracket is a function.
std::vector<Token> tokenize(std::string_view text);

/// Letters, digits and underscores, with no digit first.
bool is_identifier(std::string_view text);

/// Gives the meaning of a name, or throws a SyntaxError at the token.
using NameResolver = std::function<Expression(const Token& name)>;

/// Throws a SyntaxError.
Expression parse_expression(std::string_view text, const NameResolver& resolve);

bool is_function_name(std::string_view name);

}  // namespace wigner
