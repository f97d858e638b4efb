#pragma once

#include <functional>

#include "core/expression/expression.hpp"

namespace wigner {

struct Interval {
  double least;
  double most;
};

/// Holds, to rounding, every value that the expression has while each variable stays within its
/// own interval. It may be far too wide, and is infinite where nothing better is known.
Interval bounds_of(const Expression& expression, const std::function<Interval(Variable)>& range_of);

}  // namespace wigner
