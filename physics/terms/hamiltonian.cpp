// The Moyal bracket of W with V(q, t) and with K(p, t), or the Poisson bracket.

#include <fmt/format.h>

#include "core/expression/calculus.hpp"
#include "core/shifts.hpp"
#include "physics/equation.hpp"

namespace wigner {
namespace {

/// dt (f(+shift) - f(-shift))/hbar, or its limit for hbar -> 0, which is dt k . grad f. An energy
/// that changes is the mean of its samples.
Exponent bracket(const Expression& dt, Expression f, AxisRange axes, const Substep& substep,
                 const Description& d) {
  if (f.variables().contains(Variable::time)) {
    Expression sum = 0;
    for (const Expression& time : substep.times)
      sum = sum + substitute(f, {{Variable::time, Variable::time + time}});
    f = sum / static_cast<double>(substep.times.size());
  }
  const double hbar = d.hamiltonian.hbar;
  if (d.hamiltonian.dynamics == Dynamics::quantum) {
    return {dt / Expression::parameter("hbar", hbar) * shifted_difference(f, d.grid, hbar, axes),
            0};
  }
  Expression phase = 0;
  for (const Axis axis : d.grid.axes()) {
    if (!axes.contains(axis)) continue;
    phase = phase + dt * slope_on_grid(f, axis, d.grid) * wave_number(partner_of(axis));
  }
  return {phase, 0};
}

}  // namespace

Term potential_energy(const Description& d) {
  const auto kick = [&d](const Substep& substep) {
    return bracket(substep.duration, d.hamiltonian.potential, position_axes, substep, d);
  };
  const auto forces = [&d] {
    std::vector<Flow> flows;
    for (const auto& [index, q, p] : d.grid.freedoms()) {
      flows.push_back({p, 1, -slope_on_grid(d.hamiltonian.potential, q, d.grid),
                       "force_" + label_of(q), "mean of -dV/d" + label_of(q),
                       "⟨−∂V/∂" + label_of(q) + "⟩"});
    }
    return flows;
  };
  return {.kick = kick, .flows = forces};
}

Term kinetic_energy(const Description& d) {
  const auto drift = [&d](const Substep& substep) {
    return bracket(-substep.duration, d.hamiltonian.kinetic, momentum_axes, substep, d);
  };
  const auto velocities = [&d] {
    std::vector<Flow> flows;
    for (const auto& [index, q, p] : d.grid.freedoms()) {
      flows.push_back({q, 1, slope_on_grid(d.hamiltonian.kinetic, p, d.grid),
                       "velocity_" + label_of(q), fmt::format("mean of dK/d{}", name_of(p)),
                       "⟨∂K/∂" + label_of(p) + "⟩"});
    }
    return flows;
  };
  return {.drift = drift, .flows = velocities};
}

}  // namespace wigner
