#pragma once

#include <map>
#include <optional>
#include <vector>

#include "core/expression/expression.hpp"

namespace wigner {

inline constexpr int highest_degree = 12;

/// The power of each coordinate.
using Powers = std::array<int, all_axes.size()>;

constexpr int degree_of(const Powers& powers) {
  return powers[0] + powers[1] + powers[2] + powers[3];
}

/// The coefficients that are not 0.
using Polynomial = std::map<Powers, double>;

struct ScaledPolynomial {
  Expression factor;  ///< 1, or a function of the time.
  Polynomial terms;
};

/// A polynomial in the coordinates whose coefficients may change, as a sum with distinct factors.
using Polynomials = std::vector<ScaledPolynomial>;

/// Empty unless it is one, up to the highest degree.
std::optional<Polynomials> as_polynomials(const Expression& expression);

/// A sum that cancels to rounding is 0.
void add_term(Polynomial& polynomial, const Powers& powers, double coefficient);

/// With parameters for its coefficients. Each term is a function of the positions times one of the
/// momenta. The powers are those of the coordinates less `origin`.
Expression expression_of(const Polynomials& polynomials, const PerAxis<double>& origin = {});

/// Only the terms with these powers.
Polynomials terms_where(Polynomials polynomials, auto condition) {
  for (ScaledPolynomial& part : polynomials)
    std::erase_if(part.terms, [&](const auto& term) { return !condition(term.first); });
  std::erase_if(polynomials, [](const ScaledPolynomial& part) { return part.terms.empty(); });
  return polynomials;
}

/// Whether no term has a higher one.
inline bool is_of_degree(const Polynomials& polynomials, int degree) {
  return terms_where(polynomials, [=](const Powers& p) { return degree_of(p) > degree; }).empty();
}

}  // namespace wigner
