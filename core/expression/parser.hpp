#pragma once

#include <functional>

#include "core/expression/expression.hpp"
#include "core/expression/lexer.hpp"

namespace wigner {

/// Gives the meaning of a name, or throws a SyntaxError at the token.
using NameResolver = std::function<Expression(const Token& name)>;

/// Throws a SyntaxError.
Expression parse_expression(std::string_view text, const NameResolver& resolve);

bool is_function_name(std::string_view name);

}  // namespace wigner
