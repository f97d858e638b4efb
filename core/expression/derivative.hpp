#pragma once

#include "core/expression/expression.hpp"

namespace wigner {

/// The symbolic partial derivative. A jump contributes nothing, and a kink the mean of its slopes.
Expression derivative(const Expression& expression, Variable variable);

}  // namespace wigner
