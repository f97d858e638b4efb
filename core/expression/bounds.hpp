#pragma once

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/expression/expression.hpp"

namespace wigner {

struct Interval {
  double least;
  double most;

  [[nodiscard]] bool is_finite() const { return std::isfinite(least) && std::isfinite(most); }
  [[nodiscard]] double width() const { return most - least; }
  [[nodiscard]] double at(double share) const { return least + share * width(); }
  [[nodiscard]] Interval hull(const Interval& other) const {
    return {std::min(least, other.least), std::max(most, other.most)};
  }
};

/// An interval for each coordinate, and one for the time.
struct Region {
  PerAxis<Interval> axes;
  Interval time{};

  Interval& operator[](Variable variable) {
    return variable == Variable::time ? time : axes[axis_of(variable)];
  }
  Interval operator()(Variable variable) const {
    return variable == Variable::time ? time : axes[axis_of(variable)];
  }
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
