#include <fmt/format.h>

#include "core/shifts.hpp"
#include "physics/equation.hpp"

namespace wigner {

/// D d2W/da2 damps a mode at the rate D k^2. A coefficient of 0 stays in, as its value is not
/// source text.
Term diffusion(const Description& d) {
  const auto rate_along = [&d](AxisRange axes, const Substep& substep) {
    Expression rate = 0;
    for (const auto& [index, q, p] : d.grid.freedoms()) {
      const Axis axis = axes.contains(q) ? q : p;
      double coefficient = d.environment.diffusion[axis];
      if (const double decay = d.environment.friction[index] * d.timeline.step_size;
          axis == p && decay != 0) {
        // At second order, this share leaves a free particle the exact variance.
        const double share = d.order == 2 ? std::tanh(decay) / decay : 1;
        coefficient *= substep.has_all_diffusion ? share : 0;
      }
      const Expression k = wave_number(axis) + Expression(nyquist_wave(axis));
      rate = rate + Expression::parameter(fmt::format("diffusion {}", name_of(axis)), coefficient) *
                        (k * k);
    }
    return Exponent{0, rate};
  };
  return {.kick = std::bind_front(rate_along, momentum_axes),
          .drift = std::bind_front(rate_along, position_axes)};
}

/// -(G rho + rho G)/2, or classically -G W.
Term absorption(const Description& d) {
  return {.kick = [&d](const Substep& /*substep*/) -> Exponent {
    if (d.hamiltonian.dynamics == Dynamics::classical) return {0, d.environment.absorption};
    return {0, shifted_mean(d.environment.absorption, d.grid, d.hamiltonian.hbar, position_axes)};
  }};
}

/// The Ornstein-Uhlenbeck process: p -> p exp(-gamma t), and the variance that its diffusion adds.
/// Unless it stands between two halves of a drift at second order, the kicks have that diffusion.
Term friction(const Description& d) {
  std::vector<Flow> flows;
  for (const auto& [index, q, p] : d.grid.freedoms()) {
    if (d.environment.friction[index] == 0) continue;
    flows.push_back({p, -d.environment.friction[index], coordinate(p),
                     fmt::format("mean_{}", name_of(p)), "", " − γ⟨" + label_of(p) + "⟩", true});
  }
  const auto rescalings = [&d, flows](double duration) {
    Stages stages;
    for (const Flow& flow : flows) {
      const double gamma = -flow.factor;
      const double diffusion = d.order == 2 ? d.environment.diffusion[flow.axis] : 0;
      const double variance = -diffusion * (std::expm1(-2 * gamma * duration) / gamma);
      stages.emplace_back(Rescale{flow.axis, std::exp(-gamma * duration), variance});
    }
    return stages;
  };
  return {.stages = rescalings, .flows = [flows] { return flows; }};
}

}  // namespace wigner
