#pragma once

#include <functional>

#include "core/expression/bounds.hpp"

namespace wigner {

/// The same function, in a form whose exponentials cannot overflow or underflow on the way to a
/// value that a double can hold, as those of exp(x)/(1 + exp(x)) and log(cosh(x)) do. Only the
/// parts that would do so within these ranges change, and only where their exponents are large.
Expression without_overflow(const Expression& expression,
                            const std::function<Interval(Variable)>& range_of);

}  // namespace wigner
