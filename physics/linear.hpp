#pragma once

// What is linear in the equation: a flow dz/dt = A z + b of the coordinates z, and a diffusion.

#include "core/expression/polynomial.hpp"
#include "physics/coefficient.hpp"
#include "physics/description.hpp"

namespace wigner {

/// Each entry times `factor`. dW/dt gains the sum of diffusion[a][b] d2W/da db.
struct LinearPart {
  Expression factor = 1;  ///< Of the time.
  AxisMatrix rates{};
  PerAxis<double> push{};
  AxisMatrix diffusion{};
};

using LinearParts = std::vector<LinearPart>;

/// Hamilton's equations for the terms up to the second degree.
LinearParts hamiltonian_flow(const Polynomials& energy);

/// The sum of those parts, with z and 1 as its columns, at the time of a step's start plus this.
Matrix<5> rates_at(const LinearParts& parts, const Expression& delay);
Matrix<5> diffusion_at(const LinearParts& parts, const Expression& delay);

/// A function of the time, taken this much later.
inline Expression delayed(const Expression& function, const Expression& delay) {
  return substitute(function, {{Variable::time, Variable::time + delay}});
}

/// Adds to each coordinate of `moved` the slopes times the other two, and an offset.
struct Shear {
  AxisRange moved{};
  Matrix<2> slopes{};
  std::array<Coefficient, 2> offsets{};

  /// One that leaves the middle of the box where it is.
  static Shear about_center(AxisRange moved, const Matrix<2>& slopes, const Grid& grid);

  [[nodiscard]] Shear reversed() const { return {moved, -1 * slopes, {-offsets[0], -offsets[1]}}; }
  [[nodiscard]] Multiply stage(const Grid& grid) const;
};

/// Adds slope times the coordinate `by` to the coordinate `moved`.
Multiply shear(Axis moved, Axis by, const Coefficient& slope);

/// The rate at which a diffusion along the positions, or along the momenta, damps a mode.
Expression damping_rate(const Matrix<2>& diffusion, AxisRange axes, const Grid& grid);

/// A diffusion along a line that is neither of the positions nor of the momenta. After the shear
/// it is one along the axes that have not moved.
struct SlantedDiffusion {
  PerAxis<double> direction{};  ///< The matrix is its outer product with itself.
  Shear shear;
  Expression rate;
};

/// Takes such parts out of the matrix until it links no position with a momentum. Those are the
/// columns of Cholesky's factor, with pivots that keep each shear within the aspect of the box.
std::vector<SlantedDiffusion> take_slanted(AxisMatrix& diffusion, const Grid& grid);

inline bool is_slanted(const AxisMatrix& diffusion) {
  return std::ranges::any_of(std::array{Axis::x, Axis::y}, [&](Axis q) {
    return diffusion[q][Axis::p_x] != 0 || diffusion[q][Axis::p_y] != 0;
  });
}

/// A bound on the rate at which the parts turn or stretch the state, friction aside.
double turning_rate(const LinearParts& parts, const Interval& times);

/// The exact motion under parts that have no force, from this time after a step's start. Where they
/// change, it is of fourth order. A slanted diffusion needs parts that do not.
Stages linear_motion(const LinearParts& parts, double delay, double duration, const Description& d);

/// The same for what is neither a kick nor a drift, with the parts held as they are at that time.
Stages linear_turn(LinearParts parts, double delay, double duration, const Description& d);

}  // namespace wigner
