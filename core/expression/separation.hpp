#pragma once

// Recognises expressions that separate between two sets of variables, `left` and `right`.
// Any other variable, such as the time, may stand on either side.

#include <optional>

#include "core/expression/expression.hpp"

namespace wigner {

/// `left` is free of the right variables, and `right` of the left ones.
struct Sides {
  Expression left;
  Expression right;
};

/// The terms of a sum, sorted. `coupled` has those that depend on both sets.
struct SortedTerms : Sides {
  Expression coupled;
};

SortedTerms sort_terms(const Expression& expression, VariableSet left, VariableSet right);

/// The expression as left + right.
std::optional<Sides> split_sum(const Expression& expression, VariableSet left, VariableSet right);

/// The expression as a short sum of products left * right. Unless `multiplies_out`, that fails for
/// a sum times a sum, whose terms may cancel.
std::optional<std::vector<Sides>> split_products(const Expression& expression, VariableSet left,
                                                 VariableSet right, bool multiplies_out = false);

}  // namespace wigner
