// The Moyal bracket of W with V(q, t) and with K(p, t), or the Poisson bracket.

#include <fmt/format.h>

#include "core/expression/calculus.hpp"
#include "core/shifts.hpp"
#include "physics/equation.hpp"

namespace wigner {

/// dt (f(+shift) - f(-shift))/hbar, or its limit for hbar -> 0, which is dt k . grad f. For the
/// momenta, dt has the opposite sign. An energy that changes is the mean of its samples.
Exponent bracket(const Expression& energy, AxisRange axes, const Substep& substep,
                 const Description& d) {
  const Expression dt = axes == position_axes ? substep.duration : -substep.duration;
  const Expression f = substep.mean_of(energy);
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

Term potential_energy(const Description& d) {
  const auto kick = [&d](const Substep& substep) {
    return bracket(d.hamiltonian.potential, position_axes, substep, d);
  };
  const auto forces = [&d] {
    const Expression others = mixed_in_products(d) + mean_field_of(d);
    const std::string energy = others.is_number(0) ? "V" : "H";
    std::vector<Flow> flows;
    for (const auto& [index, q, p] : d.grid.freedoms()) {
      const Expression slope =
          slope_on_grid(d.hamiltonian.potential, q, d.grid) + derivative(others, coordinate(q));
      flows.push_back({p, 1, -slope, "force_" + label_of(q),
                       fmt::format("mean of -d{}/d{}", energy, name_of(q)),
                       fmt::format("⟨−∂{}/∂{}⟩", energy, label_of(q))});
    }
    return flows;
  };
  return {.kick = kick, .flows = forces};
}

Term kinetic_energy(const Description& d) {
  const auto drift = [&d](const Substep& substep) {
    return bracket(d.hamiltonian.kinetic, momentum_axes, substep, d);
  };
  const auto velocities = [&d] {
    const Expression mixed = mixed_in_products(d);
    const std::string energy = mixed.is_number(0) ? "K" : "H";
    std::vector<Flow> flows;
    for (const auto& [index, q, p] : d.grid.freedoms()) {
      const Expression slope =
          slope_on_grid(d.hamiltonian.kinetic, p, d.grid) + derivative(mixed, coordinate(p));
      flows.push_back({q, 1, slope, "velocity_" + label_of(q),
                       fmt::format("mean of d{}/d{}", energy, name_of(p)),
                       fmt::format("⟨∂{}/∂{}⟩", energy, label_of(p))});
    }
    return flows;
  };
  const auto linear = [&d]() -> Linear {
    const std::optional<Polynomials> kinetic = as_polynomials(d.hamiltonian.kinetic);
    if (!kinetic || !is_of_degree(*kinetic, 2)) return {{}, false};
    return {hamiltonian_flow(*kinetic)};
  };
  return {.drift = drift, .linear = linear, .flows = velocities};
}

/// A kick leaves the density as it is, so the field from before it holds all through it.
Term mean_field_energy(const Description& d) {
  if (!d.mean_field) return {};
  return {.kick = [&d](const Substep& substep) -> Exponent {
    const Expression field = mean_field_of(d);
    if (d.hamiltonian.dynamics == Dynamics::quantum)
      return bracket(field, position_axes, {substep.duration, {0}}, d);
    Expression phase = 0;
    for (const auto& [index, q, p] : d.grid.freedoms())
      phase = phase + substep.duration * derivative(field, coordinate(q)) * wave_number(p);
    return {phase, 0};
  }};
}

}  // namespace wigner
