#pragma once

#include "core/expression/expression.hpp"

namespace wigner::initial {

/// A = (B/2)(-y, x) about a centre, by the momentum that it belongs to. The canonical momentum of a
/// wavefunction is p + A, where p is the kinetic momentum on the grid.
inline PerAxis<Expression> vector_potential(double field, const PerAxis<double>& center) {
  PerAxis<Expression> a;
  if (field == 0) return a;
  const Expression half = Expression::parameter("B/2", field / 2);
  a[Axis::p_x] = -half * (Variable::y - Expression::parameter("center y", center[Axis::y]));
  a[Axis::p_y] = half * (Variable::x - Expression::parameter("center x", center[Axis::x]));
  return a;
}

}  // namespace wigner::initial
