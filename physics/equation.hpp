#pragma once

// Each term is said once. The scheme, the series, the monitors and the Ehrenfest check read it.

#include "physics/description.hpp"

namespace wigner {

/// Part of a step, and the times at which it samples what changes, counted from the step's start.
struct Substep {
  Expression duration;
  std::vector<Expression> times;
  bool has_all_diffusion =
      false;  ///< If not, that of a momentum with friction is left to that term.
};

/// A term multiplies each mode by exp(i phase - rate duration).
struct Exponent {
  Expression phase;
  Expression rate;
};

/// By Ehrenfest's theorem, d<axis>/dt gains factor <weight>.
struct Flow {
  Axis axis;
  double factor;
  Expression weight;
  std::string series;      ///< The name of <weight>.
  std::string long_name;   ///< Empty if that series is another's.
  std::string formula;     ///< With its sign, unless it is the first of its axis.
  bool contracts = false;  ///< If so, it carries no weight towards an edge of the box.
};

/// A term of the equation of motion, with those of these parts that it has.
struct Term {
  /// Diagonal in the positions and the wave numbers of the momenta.
  std::function<Exponent(const Substep&)> kick = nullptr;
  /// Diagonal in the momenta and the wave numbers of the positions.
  std::function<Exponent(const Substep&)> drift = nullptr;
  /// What solves any other part exactly.
  std::function<Stages(double duration)> stages = nullptr;
  std::function<std::vector<Flow>()> flows = nullptr;
};

// These are in terms/, and refer to their description.
Term potential_energy(const Description& d);
Term kinetic_energy(const Description& d);
Term diffusion(const Description& d);
Term absorption(const Description& d);
Term friction(const Description& d);
Term magnetic_field(const Description& d);

/// Adds slope times the coordinate `by` to the coordinate `moved`.
Multiply shear(Axis moved, Axis by, double slope);

/// The motion under the kinetic energy, friction and the field, in which the momenta obey a linear
/// equation. It is exactly a drift and then `stages`.
struct LinearMotion {
  LinearMotion(const Description& description, double duration);

  /// The position q moves by the sum of durations[q][p] p, over its own mass.
  std::array<Pair, 2> durations{};
  Stages stages;
};

/// 1/m for a K that is a sum of p^2/(2 m) and a constant. Empty for any other.
std::optional<Pair> inverse_masses(const Description& description);

/// The equation of motion, split to the order that the description asks for.
Scheme real_time(const Description& description);

/// The Bloch equation d(rho)/d(beta) = -(H rho + rho H)/2 for H = K(p) + V(q), split to second
/// order. The timeline is one of beta.
Scheme imaginary_time(const Expression& kinetic, const Expression& potential, const Grid& grid,
                      double hbar, const Timeline& timeline);

/// Those of all its terms. On each axis, the first is that of Hamilton's equations.
std::vector<Flow> flows_of(const Description& description);

/// "p_{x}"
inline std::string label_of(Axis axis) {
  return PerAxis<const char*>{{"x", "y", "p_{x}", "p_{y}"}}[axis];
}

}  // namespace wigner
