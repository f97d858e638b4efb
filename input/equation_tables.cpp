// [hamiltonian], [environment] and [mean_field], and the combinations of their terms that are
// refused.

#include <fmt/format.h>

#include "input/config.hpp"
#include "physics/equation.hpp"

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

double read_field(Scope& scope) {
  const std::string key = "hamiltonian.magnetic_field";
  const Expression field = scope.pair_in_time(key).front();
  if (field.variables().empty()) return field.value();
  throw KeyError(key,
                 "a field that changes induces a force, which depends on where its axis lies. For "
                 "the origin, write hamiltonian.mixed = \"-B/(2*mass)*(x*p_y - y*p_x) + "
                 "B^2/(8*mass)*(x^2 + y^2)\", in which p is the canonical momentum");
}

Jump read_jump(const std::string& table, Scope& scope) {
  const std::string key = table + ".operator";
  Jump jump{table, scope.complex_expression(key, all_config_variables),
            scope.pair_in_time(table + ".rate").front()};
  if (!mixes_positions_and_momenta(jump.function) || is_linear(jump)) return jump;
  throw KeyError(
      key,
      "an operator that mixes positions and momenta must be linear in them, as only then "
      "is it a drift and a diffusion. Any function of the positions alone or of the "
      "momenta alone will do too. For a^2 or a+ a, use a solver with a Fock basis");
}

void require_semiclassical_to_hold(const Environment& bath, const Grid& grid,
                                   const Hamiltonian& h) {
  const auto require = [](bool holds, const char* need) {
    if (holds) return;
    throw KeyError("environment.bath", fmt::format("the semiclassical bath needs {}; take "
                                                   "\"high_temperature\", or jump operators",
                                                   need));
  };
  require(h.dynamics == Dynamics::quantum, "quantum dynamics");
  require(h.field == 0 && h.mixed.vanishes(),
          "H = p^2/(2 mass) + V, with no field and no mixed part");
  require(!grid.has(Axis::y) || is_same_tree(bath.thermal_energy[0], bath.thermal_energy[1]),
          "one temperature for both degrees of freedom");
}

}  // namespace

Hamiltonian read_hamiltonian(Document& document, Scope& scope, const Grid& grid) {
  using enum Variable;
  document.suggest("hamiltonian.kinetic", usual_kinetic(grid));
  const bool classical = document.take_one<std::string>("hamiltonian.dynamics") == "classical";
  Hamiltonian h{.hbar = scope.real("hamiltonian.hbar"),
                .mass = scope.pair("hamiltonian.mass"),
                .kinetic = scope.expression("hamiltonian.kinetic", {p_x, p_y, time}),
                .potential = scope.expression("hamiltonian.potential", {x, y, time}),
                .dynamics = classical ? Dynamics::classical : Dynamics::quantum,
                .field = scope.real("hamiltonian.charge") * read_field(scope)};
  if (document.has("hamiltonian.mixed")) {
    h.mixed = scope.expression("hamiltonian.mixed", all_config_variables);
    if (h.mixed.is_number(0)) h.mixed = Expression::parameter("mixed", 0);  // It has its series.
  }
  if (h.field == 0) return h;
  if (!grid.has(Axis::y)) {
    throw KeyError("hamiltonian.magnetic_field",
                   "a field turns the momentum in a plane, so it needs two degrees of freedom; "
                   "remove it, or add the axes y and p_y");
  }
  if (!h.mixed.vanishes()) {
    throw KeyError("hamiltonian.mixed",
                   "beside a magnetic field p_x and p_y do not commute, so no shear splits this; "
                   "write the field here too, as -B/(2*mass)*(x*p_y - y*p_x) + "
                   "B^2/(8*mass)*(x^2 + y^2) with canonical momenta");
  }
  require_usual_kinetic(document, grid,
                        "a magnetic field is a rotation of the momentum only for K = p^2/(2 mass)");
  return h;
}

Environment read_environment(Document& document, Scope& scope, const Grid& grid,
                             const Hamiltonian& hamiltonian) {
  const auto of_momenta = scope.pair_in_time("environment.momentum_diffusion");
  const auto of_positions = scope.pair_in_time("environment.position_diffusion");
  const auto friction = scope.pair_in_time("environment.friction");
  const auto temperature = scope.pair_in_time("environment.temperature");
  const double boltzmann = scope.real("hamiltonian.boltzmann");
  const auto kept = [](const Coefficient& a) { return a.varies() ? a.expression() : a.number(); };

  Environment bath;
  bath.absorption =
      scope.expression("environment.absorption", {Variable::x, Variable::y, Variable::time});
  for (const auto& [index, q, p] : grid.freedoms()) {
    const Coefficient thermal_energy = Coefficient(temperature.at(index)) * boltzmann;
    const Coefficient thermal =
        Coefficient(friction.at(index)) * hamiltonian.mass.at(index) * thermal_energy;
    if (!thermal.is(0)) {
      require_usual_kinetic(document, grid,
                            "friction with a temperature relaxes to the Gibbs state only for "
                            "K = p^2/(2 mass)");
    }
    bath.friction.at(index) = friction.at(index);
    bath.thermal_energy.at(index) = kept(thermal_energy);
    bath.diffusion[q] = of_positions.at(index);
    bath.diffusion[p] = kept(Coefficient(of_momenta.at(index)) + thermal);
    if (!std::isfinite(bath.diffusion[p].value())) {
      throw KeyError("environment.temperature",
                     "the diffusion that this adds overflows; use other units");
    }
  }
  if (document.take_one<std::string>("environment.bath") == "semiclassical") {
    bath.bath = Bath::semiclassical;
    require_semiclassical_to_hold(bath, grid, hamiltonian);
  }
  for (const std::string& table : document.tables_in("environment.jumps"))
    bath.jumps.push_back(read_jump(table, scope));
  return bath;
}

std::optional<MeanField> read_mean_field(Document& document, Scope& scope) {
  if (!document.has("mean_field")) return std::nullopt;
  return MeanField{scope.pair_in_time("mean_field.contact").front(),
                   scope.expression("mean_field.pair", {Variable::x, Variable::y, Variable::time}),
                   scope.pair_in_time("mean_field.poisson").front()};
}

}  // namespace wigner::config
