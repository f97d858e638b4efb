#include <fmt/format.h>

#include "core/expression/polynomial.hpp"
#include "input/config.hpp"

namespace wigner::config {
namespace {

/// Reads [initial], or one [[initial]] of a mixture.
class StateReader {
 public:
  StateReader(std::string table, Document& document, Scope& scope, const Grid& grid,
              const Hamiltonian& hamiltonian)
      : table_(std::move(table)),
        document_(document),
        scope_(scope),
        grid_(grid),
        h_(hamiltonian) {}

  Component read(const std::filesystem::path& folder) {
    const std::string type = document_.take_one<std::string>(key("type"));
    Component component{.key = table_, .weight = 1, .state = {}};
    if (table_ != "initial" || document_.has(key("weight"))) {
      component.weight = scope_.real(key("weight"));
    }
    require_only_axes_of_the_grid();
    if (type == "gaussian") {
      component.state = document_.has(key("covariance")) ? correlated_gaussian() : gaussian();
    } else if (type == "oscillator") {
      component.state = oscillator();
    } else if (type == "wavefunction") {
      component.state =
          Wavefunction{scope_.complex_expression(key("psi"), {Variable::x, Variable::y})};
    } else if (type == "wigner") {
      using enum Variable;
      component.state = WignerFunction{scope_.expression(key("w"), {x, y, p_x, p_y})};
    } else if (type == "file") {
      component.state = stored(folder);
    } else {
      component.state = equilibrium(type == "ground");
    }
    document_.require_all_taken(
        table_, fmt::format("this key does not apply to the type \"{}\"; remove it", type));
    return component;
  }

 private:
  [[nodiscard]] std::string key(std::string_view name) const {
    return fmt::format("{}.{}", table_, name);
  }

  [[nodiscard]] std::string key(std::string_view name, Axis axis) const {
    return fmt::format("{}.{}.{}", table_, name, name_of(axis));
  }

  void require_only_axes_of_the_grid() const {
    for (const Axis axis : all_axes) {
      for (const std::string& given : {key("center", axis), key("sigma", axis)}) {
        if (grid_.has(axis) || !document_.has(given)) continue;
        throw KeyError(given,
                       "[grid] has one degree of freedom, and no such axis; remove this key");
      }
    }
  }

  Packet centered_packet() {
    Packet packet;
    for (const Axis axis : grid_.axes()) packet.center[axis] = scope_.real(key("center", axis));
    return packet;
  }

  Packet gaussian() {
    Packet packet = centered_packet();
    std::string width_left_out;
    for (const auto& [index, q, p] : grid_.freedoms()) {
      const bool given = document_.has(key("sigma", p));
      packet.sigma[q] = scope_.real(key("sigma", q));
      packet.sigma[p] = given ? scope_.real(key("sigma", p)) : h_.hbar / (2 * packet.sigma[q]);
      packet.is_pure = packet.is_pure && !given;
      if (!given) width_left_out = key("sigma", p);
    }
    if (h_.field != 0 && !packet.is_pure && !width_left_out.empty()) {
      throw KeyError(width_left_out,
                     "in a magnetic field p_x and p_y do not commute, so one cannot be pure alone; "
                     "give both momentum widths, or neither");
    }
    return packet;
  }

  Packet correlated_gaussian() {
    const std::string name = key("covariance");
    if (document_.has(key("sigma")))
      throw KeyError(name, "this takes the place of sigma; give one of them");
    const std::vector<Axis> axes = grid_.axes();
    const std::vector<double> entries = scope_.reals(name);
    if (entries.size() != axes.size() * axes.size()) {
      throw KeyError(name, fmt::format("expected {} rows, for {}", axes.size(),
                                       grid_.has(Axis::y) ? "x, y, p_x and p_y" : "x and p_x"));
    }
    Packet packet = centered_packet();
    AxisMatrix covariance;
    for (std::size_t i = 0; i < entries.size(); ++i)
      covariance[axes[i / axes.size()]][axes[i % axes.size()]] = entries[i];
    for (const Axis a : axes) packet.sigma[a] = std::sqrt(covariance[a][a]);
    for (const Axis a : axes) {
      for (const Axis b : axes) {
        if (std::abs(covariance[a][b] - covariance[b][a]) >
            1e-9 * packet.sigma[a] * packet.sigma[b])
          throw KeyError(name,
                         fmt::format("this is not symmetric in {} and {}", name_of(a), name_of(b)));
      }
    }
    if (!is_positive_definite(covariance, grid_, 0, 0))
      throw KeyError(name, "this is not positive definite, so no Gaussian has it");
    packet.covariance = covariance;
    packet.is_pure = false;
    return packet;
  }

  /// Moving both energies moves their state.
  void displace(Equilibrium& state) {
    const PerAxis<double> center = centered_packet().center;
    for (const auto& [index, q, p] : grid_.freedoms()) {
      const double quanta = center[p] * grid_[q].length() / (2 * std::numbers::pi * h_.hbar);
      if (state.is_quantum && grid_[q].is_periodic() &&
          std::abs(quanta - std::round(quanta)) > 1e-6) {
        throw KeyError(
            key("center", p),
            fmt::format("on a ring this must be a multiple of 2 pi hbar over the period, "
                        "which is {:.9g}",
                        center[p] / quanta));
      }
    }
    for (const Axis axis : grid_.axes()) {
      if (center[axis] == 0) continue;
      Expression& energy = position_axes.contains(axis) ? state.potential : state.kinetic;
      const Expression by = Expression::parameter(key("center", axis), center[axis]);
      energy = substitute(energy, {{coordinate(axis), coordinate(axis) - by}});
    }
  }

  int level() {
    const std::string name = key("level");
    const auto number = static_cast<int>(scope_.integer(name));
    if (document_.take(name).is_array)
      throw KeyError(name, "this counts all the levels from the lowest, so it is one number");
    if (number > 0 && (h_.field != 0 || document_.has("mean_field"))) {
      throw KeyError(name,
                     "an excited state in a magnetic field or a mean field has no method here; "
                     "give it as a wavefunction");
    }
    return number;
  }

  Packet oscillator() {
    Packet packet = centered_packet();
    const Pair omega = scope_.pair(key("omega"));
    const auto levels = scope_.integer_pair(key("level"));
    for (const auto& [index, q, p] : grid_.freedoms()) {
      packet.sigma[q] = std::sqrt(h_.hbar / (2 * h_.mass[index] * omega[index]));
      packet.sigma[p] = h_.hbar / (2 * packet.sigma[q]);
      packet.level[index] = static_cast<int>(levels[index]);
    }
    return packet;
  }

  Equilibrium equilibrium(bool is_ground) {
    Equilibrium state{.thermal_energy = 0,
                      .is_quantum = is_ground || h_.dynamics == Dynamics::quantum,
                      .kinetic = h_.kinetic,
                      .potential = h_.potential};
    if (!as_polynomials(h_.mixed).value_or(Polynomials{{}}).empty()) {
      throw KeyError(
          key("type"),
          "a thermal or ground state of hamiltonian.mixed has no method here. For that of "
          "kinetic and potential alone, switch mixed on after the start, as in (t > 0)*(...). "
          "Or let jump operators relax another state");
    }
    if (document_.has(key("potential"))) {
      state.potential = scope_.expression(key("potential"), {Variable::x, Variable::y});
    }
    displace(state);
    if (is_ground) state.level = level();
    if (is_ground) return state;
    const double temperature = scope_.real(key("temperature"));
    if (temperature == 0 && state.is_quantum) return state;
    if (temperature == 0) {
      throw KeyError(key("temperature"),
                     "at 0 a classical state is a single point, which no grid holds; raise it, or "
                     "take the quantum ground state with type = \"ground\"");
    }
    state.thermal_energy = scope_.real("hamiltonian.boltzmann") * temperature;
    if (!std::isnormal(state.thermal_energy)) {
      throw KeyError(key("temperature"), "double precision cannot hold kT; use other units");
    }
    return state;
  }

  /// The resolved config lies in another folder, so it gives the path in full.
  StoredState stored(const std::filesystem::path& folder) {
    const std::filesystem::path path = std::filesystem::absolute(
        resolve_path(document_.take_one<std::string>(key("path")), folder));
    document_.restate(key("path"), {path.string()});
    return {key("path"), path, "", nullptr, std::nullopt};
  }

  std::string table_;
  Document& document_;
  Scope& scope_;
  const Grid& grid_;
  const Hamiltonian& h_;
};

}  // namespace

std::vector<Component> read_initial(Document& document, Scope& scope, const Grid& grid,
                                    const Hamiltonian& hamiltonian,
                                    const std::filesystem::path& folder) {
  std::vector<Component> components;
  double total = 0;
  for (const std::string& table : document.tables_in("initial")) {
    Component component = StateReader(table, document, scope, grid, hamiltonian).read(folder);
    total += component.weight;
    if (component.weight > 0) components.push_back(std::move(component));
  }
  if (!std::isnormal(total)) {
    throw KeyError(document.tables_in("initial").front() + ".weight",
                   fmt::format("the weights sum to {}; give them a positive, finite sum", total));
  }
  for (Component& component : components) component.weight /= total;
  return components;
}

}  // namespace wigner::config
