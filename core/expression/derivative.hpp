#pragma once

#include "core/expression/expression.hpp"

namespace wigner {

/// The symbolic partial derivative. A jump contributes nothing. At their kinks, abs, min and max
/// have the mean of their slopes; a condition has the slope of the branch that it takes.
Expression derivative(const Expression& expression, Variable variable);

}  // namespace wigner
