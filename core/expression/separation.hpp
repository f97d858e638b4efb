#pragma once

// Recognises expressions that separate between two sets of variables, `left` and `right`.
// Any other variable, such as the time, may stand on either side.

#include <optional>
#include <vector>

#include "core/expression/expression.hpp"

namespace wigner {

/// `left` is free of the right variables, and `right` of the left ones.
struct Sides {
  Expression left;
  Expression right;
};

/// The expression as left + right.
std::optional<Sides> split_sum(const Expression& expression, VariableSet left, VariableSet right);

/// The expression as a short sum of products left * right. A sum times a sum is not multiplied out.
std::optional<std::vector<Sides>> split_products(const Expression& expression, VariableSet left,
                                                 VariableSet right);

}  // namespace wigner
