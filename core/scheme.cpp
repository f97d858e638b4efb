#include "core/scheme.hpp"

#include "core/expression/separation.hpp"

namespace wigner {
namespace {

Expression shift(const Hamiltonian& hamiltonian, Axis conjugate) {
  return Expression::parameter("hbar/2", hamiltonian.hbar / 2) * wave_number(conjugate);
}

/// The sum of D k^2 over the axes. A coefficient of 0 stays in, as its value is not source text.
Expression diffusion_rate(const Environment& environment, AxisRange axes) {
  Expression rate = 0;
  for (const Axis axis : {axes.first, axes.last}) {
    const Expression coefficient = Expression::parameter("diffusion " + std::string(name_of(axis)),
                                                         environment.diffusion[axis]);
    const Expression k = wave_size(axis);
    rate = rate + coefficient * (k * k);
  }
  return rate;
}

}  // namespace

Expression shifted_potential(const Hamiltonian& hamiltonian, double sign) {
  Substitution shifted;
  for (const auto& [index, q, p] : freedoms) {
    shifted.emplace_back(coordinate(q), coordinate(q) + sign * shift(hamiltonian, p));
  }
  return substitute(hamiltonian.potential, shifted);
}

Expression shifted_kinetic(const Hamiltonian& hamiltonian, double sign) {
  Substitution shifted;
  for (const auto& [index, q, p] : freedoms) {
    shifted.emplace_back(coordinate(p), coordinate(p) + sign * shift(hamiltonian, q));
  }
  return substitute(hamiltonian.kinetic, shifted);
}

Scheme real_time(const Description& description) {
  const Hamiltonian& h = description.hamiltonian;
  const Expression hbar = Expression::parameter("hbar", h.hbar);
  const Expression dt = Expression::parameter("time step", description.timeline.step_size());

  const Multiply half_kick{
      .spectral = momentum_axes,
      .phase = dt / (2 * hbar) * (shifted_potential(h, +1) - shifted_potential(h, -1)),
      .damping = dt / 2 * diffusion_rate(description.environment, momentum_axes)};

  const Substitution midpoint{{Variable::time, Variable::time + dt / 2}};
  const Multiply drift{
      .spectral = position_axes,
      .phase = substitute(-dt / hbar * (shifted_kinetic(h, +1) - shifted_kinetic(h, -1)), midpoint),
      .damping = dt * diffusion_rate(description.environment, position_axes)};

  return {.timeline = description.timeline, .half_kick = half_kick, .inner = {drift}};
}

std::optional<std::array<Multiply, 2>> split_by_freedom(const Multiply& stage) {
  if (stage.spectral != position_axes) return std::nullopt;
  const VariableSet of_x = variables_of(Axis::x) | variables_of(Axis::p_x);
  const VariableSet of_y = variables_of(Axis::y) | variables_of(Axis::p_y);
  const auto phase = split_sum(stage.phase, of_x, of_y);
  const auto damping = split_sum(stage.damping, of_x, of_y);
  if (!phase || !damping) return std::nullopt;
  return std::array{Multiply{{Axis::x, Axis::x}, phase->left, damping->left},
                    Multiply{{Axis::y, Axis::y}, phase->right, damping->right}};
}

}  // namespace wigner
