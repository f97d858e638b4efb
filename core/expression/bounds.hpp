#pragma once

#include <cmath>
#include <functional>

#include "core/expression/expression.hpp"

namespace wigner {

struct Interval {
  double least;
  double most;

  [[nodiscard]] bool is_finite() const { return std::isfinite(least) && std::isfinite(most); }
};

/// Holds, to rounding, every value that the expression has while each variable stays within its
/// own interval. It may be far too wide, and is finite only if all those values are.
Interval bounds_of(const Expression& expression, const std::function<Interval(Variable)>& range_of);

/// The same function, in a form whose exponentials cannot overflow or underflow on the way to a
/// value that a double can hold, as those of exp(x)/(1 + exp(x)) and log(cosh(x)) do. Only the
/// parts that would do so within these ranges change, and only where their exponents are large.
Expression without_overflow(const Expression& expression,
                            const std::function<Interval(Variable)>& range_of);

}  // namespace wigner
