#pragma once

// Each term is said once. The scheme, the series, the monitors and the Ehrenfest check read it.

#include "physics/linear.hpp"

namespace wigner {

/// Part of a step, and the times at which it samples what changes, counted from the step's start.
struct Substep {
  Expression duration;
  std::vector<Expression> times;
  bool has_all_diffusion =
      false;  ///< If not, that of a momentum with friction is left to that term.

  /// The mean of a function over those times.
  [[nodiscard]] Expression mean_of(const Expression& function) const;
};

/// A term multiplies each mode by exp(i phase - rate duration).
struct Exponent {
  Expression phase;
  Expression rate;
};

/// By Ehrenfest's theorem, d<axis>/dt gains factor <weight>.
struct Flow {
  Axis axis;
  Expression factor;  ///< Of the time.
  Expression weight;
  std::string series;      ///< The name of <weight>.
  std::string long_name;   ///< Empty if that series is another's.
  std::string formula;     ///< With its sign, unless it is the first of its axis.
  bool contracts = false;  ///< If so, it carries no weight towards an edge of the box.
};

/// What is diagonal once the positions are sheared, as a kick is; or once the momenta are, as a
/// drift is.
struct ShearedPart {
  Shear shear;
  std::function<Exponent(const Substep&)> exponent;
};

/// Of all that a term does outside the kicks.
struct Linear {
  LinearParts parts;
  bool is_all = true;  ///< If so, they stand for its drift and its sheared parts.
};

/// A term of the equation of motion, with those of these parts that it has.
struct Term {
  /// Diagonal in the positions and the wave numbers of the momenta.
  std::function<Exponent(const Substep&)> kick = nullptr;
  /// Diagonal in the momenta and the wave numbers of the positions.
  std::function<Exponent(const Substep&)> drift = nullptr;
  std::function<std::vector<ShearedPart>()> sheared = nullptr;
  /// This alone has any flow of the positions among themselves, or of the momenta.
  std::function<Linear()> linear = nullptr;
  /// What solves that flow by itself, where there is no tolerance.
  std::function<Stages(double duration)> stages = nullptr;

  std::function<std::vector<Flow>()> flows = nullptr;
};

// These are in terms/, and refer to their description.
Term potential_energy(const Description& d);
Term kinetic_energy(const Description& d);
Term mixed_energy(const Description& d);
Term mean_field_energy(const Description& d);
Term diffusion(const Description& d);
Term absorption(const Description& d);
Term friction(const Description& d);
Term magnetic_field(const Description& d);
Term linear_jumps(const Description& d);
Term other_jumps(const Description& d);

/// The exponent for a function of the coordinates of `axes` as a part of H.
Exponent bracket(const Expression& energy, AxisRange axes, const Substep& substep,
                 const Description& d);

/// `mixed` as a sum of products, or 0. Throws a KeyError unless it is a polynomial.
Expression mixed_in_products(const Description& d);

/// The points of a description's mean field.
inline FieldGrid field_grid(const Description& d) {
  return {d.grid, d.hamiltonian.dynamics == Dynamics::quantum ? d.hamiltonian.hbar : 0};
}

/// As a function of the positions, or 0 if there is none.
inline Expression mean_field_of(const Description& d) {
  return d.mean_field ? field_grid(d).field() : 0;
}

bool is_linear(const Jump& jump);

/// Of all terms. With the forces and the diffusion of the momenta, for the jumps alone.
Linear linear_parts_of(const Description& description);
LinearParts flow_of_linear_jumps(const Description& description);

/// The fastest that those turn or stretch the state.
inline double turning_rate(const Description& description) {
  return turning_rate(linear_parts_of(description).parts, description.region().time);
}

/// The factors by which the shears within a step need more box, and finer points, than the state.
struct Room {
  PerAxis<double> box{{1, 1, 1, 1}};
  PerAxis<double> wave{{1, 1, 1, 1}};
};
Room room_for_shears(const Description& description);

/// The equation of motion, split to the order that the description asks for.
Scheme real_time(const Description& description);

/// The Bloch equation d(rho)/d(beta) = -(H rho + rho H)/2 for H = K(p) + V(q), split to second
/// order. The timeline is one of beta. In a magnetic field, K must separate.
Scheme imaginary_time(const Hamiltonian& h, const Grid& grid, const Timeline& timeline);

/// Those of all its terms. On each axis, the first is that of Hamilton's equations.
std::vector<Flow> flows_of(const Description& description);

/// "p_{x}"
inline std::string label_of(Axis axis) {
  return PerAxis<const char*>{{"x", "y", "p_{x}", "p_{y}"}}[axis];
}

}  // namespace wigner
