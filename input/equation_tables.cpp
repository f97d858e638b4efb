// [hamiltonian] and [environment], and the combinations of their terms that are refused.

#include <fmt/format.h>

#include "input/config.hpp"

namespace wigner::config {
namespace {

Value usual_kinetic(const Grid& grid) {
  return {
      std::string(grid.has(Axis::y) ? "p_x^2/(2*mass_x) + p_y^2/(2*mass_y)" : "p_x^2/(2*mass_x)")};
}

/// The default may also stand written out, as it does in a resolved config.
void require_usual_kinetic(Document& document, const Grid& grid, std::string_view reason) {
  if (to_text(document.take("hamiltonian.kinetic")) == to_text(usual_kinetic(grid))) return;
  throw KeyError(
      "hamiltonian.kinetic",
      fmt::format("{}; leave this key out, even if it has that form, and set hamiltonian.mass",
                  reason));
}

}  // namespace

Hamiltonian read_hamiltonian(Document& document, Scope& scope, const Grid& grid) {
  using enum Variable;
  document.suggest("hamiltonian.kinetic", usual_kinetic(grid));
  const bool classical = document.take_one<std::string>("hamiltonian.dynamics") == "classical";
  Hamiltonian h{
      .hbar = scope.real("hamiltonian.hbar"),
      .mass = scope.pair("hamiltonian.mass"),
      .kinetic = scope.expression("hamiltonian.kinetic", {p_x, p_y, time}),
      .potential = scope.expression("hamiltonian.potential", {x, y, time}),
      .dynamics = classical ? Dynamics::classical : Dynamics::quantum,
      .field = scope.real("hamiltonian.charge") * scope.real("hamiltonian.magnetic_field")};
  if (h.field == 0) return h;
  if (!grid.has(Axis::y)) {
    throw KeyError("hamiltonian.magnetic_field",
                   "a field turns the momentum in a plane, so it needs two degrees of freedom; "
                   "remove it, or add the axes y and p_y");
  }
  require_usual_kinetic(document, grid,
                        "a magnetic field is a rotation of the momentum only for K = p^2/(2 mass)");
  return h;
}

Environment read_environment(Document& document, Scope& scope, const Grid& grid) {
  const Pair of_momenta = scope.pair("environment.momentum_diffusion");
  const Pair of_positions = scope.pair("environment.position_diffusion");
  const Pair friction = scope.pair("environment.friction");
  const Pair temperature = scope.pair("environment.temperature");
  const Pair mass = scope.pair("hamiltonian.mass");
  const double boltzmann = scope.real("hamiltonian.boltzmann");

  Environment bath;
  bath.absorption = scope.expression("environment.absorption", {Variable::x, Variable::y});
  for (const auto& [index, q, p] : grid.freedoms()) {
    const double thermal = friction[index] * mass[index] * (boltzmann * temperature[index]);
    if (thermal != 0) {
      require_usual_kinetic(document, grid,
                            "friction with a temperature relaxes to the Gibbs state only for "
                            "K = p^2/(2 mass)");
    }
    bath.friction[index] = friction[index];
    bath.diffusion[q] = of_positions[index];
    bath.diffusion[p] = of_momenta[index] + thermal;
    if (!std::isfinite(bath.diffusion[p])) {
      throw KeyError("environment.temperature",
                     "the diffusion that this adds overflows; use other units");
    }
  }
  return bath;
}

}  // namespace wigner::config
