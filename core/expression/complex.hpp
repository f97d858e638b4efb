#pragma once

#include "core/expression/expression.hpp"

namespace wigner {

/// re + i im, as two real trees. So the evaluator and the emitter need no complex values.
struct ComplexExpression {
  Expression re;
  Expression im = 0;
};

ComplexExpression operator*(const ComplexExpression& a, const ComplexExpression& b);
ComplexExpression conjugate(const ComplexExpression& a);
Expression squared_modulus(const ComplexExpression& a);

/// size exp(i phase)
ComplexExpression polar(const Expression& size, const Expression& phase);

ComplexExpression substitute(const ComplexExpression& a, const Substitution& substitution);

/// The parts of a tree that may hold the imaginary unit. A function of a complex argument takes its
/// principal value, and one of a real argument stays real: sqrt(-1) is not a number.
/// Throws a std::domain_error, which names the function, if one has no complex form.
ComplexExpression split_complex(const Expression& expression);

}  // namespace wigner
