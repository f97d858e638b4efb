#pragma once

// Each kind of state, in a file of its own. `check` needs no state in memory. `build` leaves W with
// the integral 1, and checks what can only be seen then.

#include <fmt/format.h>

#include "initial/grid_check.hpp"
#include "initial/initial_state.hpp"
#include "support/errors.hpp"

namespace wigner::initial {

/// The run that a state is made for.
struct Context {
  const Grid& grid;
  const Hamiltonian& hamiltonian;
  const std::string& table;  ///< "initial", "initial.1" in a mixture, or a key of a later state.
  const Listener& listener;

  [[nodiscard]] std::string key(std::string_view name) const {
    return fmt::format("{}.{}", table, name);
  }

  void warn(const std::string& text, std::string cause = "initial state") const {
    listener.finding({std::move(cause), prefix() + text});
  }

  void warn(const GridProblem& problem) const {
    for (Finding finding : problem.findings(subject())) {
      finding.text.insert(0, prefix());
      listener.finding(finding);
    }
  }

  /// Blames the state as a whole, with each cause on a line of its own.
  [[noreturn]] void refuse(std::string message, const GridProblem& problem) const {
    for (const Finding& cause : problem.findings(subject())) message += "\n    " + describe(cause);
    throw KeyError(table, message);
  }

  [[nodiscard]] std::string prefix() const {
    return table.starts_with("initial.") ? table + ": " : "";
  }
  [[nodiscard]] const char* subject() const {
    return table.starts_with("initial") ? "the initial state" : "the state";
  }
};

void check(const Packet& packet, const Context& context);
void check(const Wavefunction& wavefunction, const Context& context);
void check(const WignerFunction& function, const Context& context);
void check(const Equilibrium& equilibrium, const Context& context);
void check(const StoredState& stored, const Context& context);

void build(const Packet& packet, const Context& context, State& state);
void build(const Wavefunction& wavefunction, const Context& context, State& state);
void build(const WignerFunction& function, const Context& context, State& state);
void build(const StoredState& stored, const Context& context, State& state);
void build(const Equilibrium& equilibrium, const Context& context, State& state,
           const Backend& backend);

std::shared_ptr<StateSource> open(const StoredState& stored);
/// As `build`, but W keeps its integral. Returns its sum over the cells.
double transfer(const StoredState& stored, const Context& context, State& state);

/// What `cool` promises for the energy, relative to its size, and for the purity.
inline constexpr double cooling_tolerance = 1e-6;

struct Cooling {
  double error = 0;  ///< An estimate, to compare with `cooling_tolerance`.

  /// If so, the state is a mixture of the lowest levels, as cooling cannot tell them apart.
  bool is_degenerate = false;
};

/// Leaves W of exp(-beta (K + V)) in the state, up to a factor. An infinite beta gives the ground
/// state. Meanwhile it takes one more state of doubles, or two if this one is single.
Cooling cool(const Expression& kinetic, const Expression& potential, double beta,
             const Context& context, State& state, const Backend& backend);

/// A = (B/2)(-y, x) about a centre, by the momentum that it belongs to. The canonical momentum of a
/// wavefunction is p + A, where p is the kinetic momentum on the grid.
inline PerAxis<Expression> vector_potential(double field, const PerAxis<double>& center) {
  PerAxis<Expression> a;
  if (field == 0) return a;
  const Expression half = Expression::parameter("B/2", field / 2);
  a[Axis::p_x] = -half * (Variable::y - Expression::parameter("center y", center[Axis::y]));
  a[Axis::p_y] = half * (Variable::x - Expression::parameter("center x", center[Axis::x]));
  return a;
}

}  // namespace wigner::initial
