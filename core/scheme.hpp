#pragma once

#include <optional>
#include <vector>

#include "core/description.hpp"

namespace wigner {

/// Transform along `spectral`, multiply by exp(i phase - damping), and transform back.
/// The phase is odd in the wave numbers and the damping is even, so W stays real.
struct Multiply {
  AxisRange spectral{};
  Expression phase;
  Expression damping;

  [[nodiscard]] VariableSet variables() const { return phase.variables() | damping.variables(); }
};

/// The step from t to t + dt: `half_kick` at t, each of `inner` at t, and `half_kick` at t + dt.
/// The half kick that closes a step thus equals the one that opens the next, and they merge.
struct Scheme {
  Timeline timeline;
  Multiply half_kick;  ///< Spectral in both momenta.
  std::vector<Multiply> inner;
};

/// The second-order splitting of the equation of motion.
Scheme real_time(const Description& description);

/// V(x + sign hbar theta/2): where a kick samples the potential.
Expression shifted_potential(const Hamiltonian& hamiltonian, double sign);

/// K(p + sign hbar lambda/2): where a drift samples the kinetic energy.
Expression shifted_kinetic(const Hamiltonian& hamiltonian, double sign);

/// A stage over both positions as one along x that depends only on p_x and one along y that
/// depends only on p_y. Empty if it does not separate in that way.
std::optional<std::array<Multiply, 2>> split_by_freedom(const Multiply& stage);

}  // namespace wigner
