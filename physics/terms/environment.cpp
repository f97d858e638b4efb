#include <fmt/format.h>

#include <cmath>

#include "core/expression/calculus.hpp"
#include "core/shifts.hpp"
#include "physics/equation.hpp"

namespace wigner {
namespace {

/// To second order in hbar, the momenta of a Gibbs state have the covariance m k T +
/// hbar^2 V''/(12 k T) at each position, which this much more diffusion keeps against the friction.
/// Where that expansion would make the diffusion negative, there is none.
Matrix<2> semiclassical_part(const Substep& substep, const Description& d) {
  using enum Operation;
  const Environment& bath = d.environment;
  const Expression potential = d.hamiltonian.potential + mean_field_of(d);
  const Expression hbar = Expression::parameter("hbar", d.hamiltonian.hbar);
  const auto friction = [&](std::size_t i) { return Coefficient(bath.friction.at(i)); };
  const Expression thermal_energy = Coefficient(bath.thermal_energy[0]).expression("kT");
  const auto entry = [&](std::size_t i, std::size_t j) {
    const Expression curvature =
        derivative(derivative(potential, coordinate(all_freedoms.at(i).position)),
                   coordinate(all_freedoms.at(j).position));
    return ((friction(i) + friction(j)) / 24).expression("friction") * hbar / thermal_energy *
           hbar * compose(choose, {compose(is_finite, {curvature}), curvature, 0});
  };

  std::array<Expression, 2> classical;
  std::array<Expression, 2> own;
  for (const auto& [i, q, p] : d.grid.freedoms()) {
    classical.at(i) =
        (friction(i) * d.hamiltonian.mass.at(i)).expression("gamma m") * thermal_energy;
    own.at(i) = compose(max, {entry(i, i), -classical.at(i)});
  }
  Expression across = 0;
  if (d.grid.has(Axis::y)) {
    across = entry(0, 1);
    // A freedom with no bath of its own needs this much, which is of fourth order in hbar.
    for (const std::size_t i : {0, 1}) {
      if (!friction(i).is(0)) continue;
      own.at(i) = compose(choose, {classical.at(1 - i), across / classical.at(1 - i) * across, 0});
    }
    const Expression limit =
        compose(sqrt, {classical[0] + own[0]}) * compose(sqrt, {classical[1] + own[1]});
    across = compose(min, {compose(max, {across, -limit}), limit});
  }
  return Matrix<2>::of([&](std::size_t i, std::size_t j) -> Coefficient {
    return substep.mean_of(i == j ? own.at(i) : across);
  });
}

}  // namespace

/// D d2W/da2 damps a mode at the rate D k^2.
Term diffusion(const Description& d) {
  const Environment& bath = d.environment;
  const bool is_semiclassical = bath.bath == Bath::semiclassical && bath.has_friction();
  const auto rate_along = [&, is_semiclassical](AxisRange axes, const Substep& substep) {
    Matrix<2> matrix;
    for (const auto& [index, q, p] : d.grid.freedoms()) {
      const Axis axis = axes.contains(q) ? q : p;
      matrix[index][index] = substep.mean_of(bath.diffusion[axis]);
      const Coefficient decay = Coefficient(bath.friction.at(index)) * d.timeline.step_size;
      if (axis == q || decay.varies() || decay.is(0) || is_semiclassical) continue;
      // At second order, this share leaves a free particle the exact variance.
      const double share = d.order == 2 ? std::tanh(decay.number()) / decay.number() : 1;
      matrix[index][index] = matrix[index][index] * (substep.has_all_diffusion ? share : 0);
    }
    if (is_semiclassical && axes == momentum_axes) matrix = matrix + semiclassical_part(substep, d);
    return Exponent{0, damping_rate(matrix, axes, d.grid)};
  };
  const auto linear = [&] {
    Linear all;
    for (const auto& [index, q, p] : d.grid.freedoms()) {
      if (!bath.diffusion[q].vanishes())
        all.parts.emplace_back(bath.diffusion[q]).diffusion[q][q] = 1;
    }
    return all;
  };
  return {.kick = std::bind_front(rate_along, momentum_axes),
          .drift = std::bind_front(rate_along, position_axes),
          .linear = linear};
}

/// -(G rho + rho G)/2, or classically -G W.
Term absorption(const Description& d) {
  const auto exponent = [&d](const Substep& substep) -> Exponent {
    const Expression rate = substep.mean_of(d.environment.absorption);
    if (d.hamiltonian.dynamics == Dynamics::classical) return {0, rate};
    return {0, shifted_mean(rate, d.grid, d.hamiltonian.hbar, position_axes)};
  };
  // It changes the density, which a kick by the mean field takes to be constant.
  if (!d.mean_field || d.environment.absorption.vanishes()) return {.kick = exponent};
  return {.sheared = [=] { return std::vector{ShearedPart{{position_axes}, exponent}}; }};
}

/// The Ornstein-Uhlenbeck process: p -> p exp(-gamma t), and the variance that its diffusion adds.
/// Unless it stands between two halves of a drift at second order, the kicks have that diffusion.
Term friction(const Description& d) {
  std::vector<Flow> flows;
  Linear linear;
  for (const auto& [index, q, p] : d.grid.freedoms()) {
    const Expression& gamma = d.environment.friction.at(index);
    if (gamma.vanishes()) continue;
    flows.push_back({p, -gamma, coordinate(p), fmt::format("mean_{}", name_of(p)), "",
                     " − γ⟨" + label_of(p) + "⟩", true});
    linear.parts.emplace_back(gamma).rates[p][p] = -1;
  }
  const auto rescalings = [&d, flows](double duration) {
    Stages stages;
    for (const Flow& flow : flows) {
      const double gamma = -flow.factor.value();
      const double diffusion = d.order == 2 ? d.environment.diffusion[flow.axis].value() : 0;
      const double variance = -diffusion * (std::expm1(-2 * gamma * duration) / gamma);
      stages.emplace_back(Rescale{flow.axis, std::exp(-gamma * duration), variance});
    }
    return stages;
  };
  return {.linear = [linear] { return linear; },
          .stages = rescalings,
          .flows = [flows] { return flows; }};
}

}  // namespace wigner
