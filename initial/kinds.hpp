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
  const Description& run;

  /// Of a state at an edge of the box or of its spectrum, above which there is a warning.
  [[nodiscard]] double noticeable_height() const {
    return run.accuracy.is_a_companion ? 1 : std::max(1e-4, run.accuracy.tolerance.value_or(0) / 2);
  }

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
    const std::vector<Finding> causes = problem.findings(subject());
    for (const Finding& cause : causes) message += "\n    " + describe(cause);
    throw GridError(table, message, causes);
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

/// What `cool` promises for the energy, relative to its size, and for the purity. A jump leaves a
/// larger error than 1e-6 on any grid, so there it need only be well within the tolerance.
inline double cooling_tolerance(const Description& run) {
  const bool has_jumps = run.preparation.has_smoothed_jumps;
  const double share = run.accuracy.tolerance.value_or(1) / 10;
  if (run.accuracy.is_a_pilot) return std::max(share, 1e-4);
  return has_jumps ? share : std::min(1e-6, share);
}

/// The sum of the function over its images on each periodic axis. It is negligible outside
/// `support`.
Expression folded(Expression function, const PerAxis<Interval>& support, const Context& context);

/// Where the size of a function of the coordinates is above this share of its peak, at any scale.
/// It is the box on the axes that the config bounds. Throws a KeyError if it finds no such region.
PerAxis<Interval> support_of(const Expression& function, double height, const Description& run,
                             const std::string& key);

/// For a wavefunction or a W: its `support_of`, but one period on an axis where it repeats.
PerAxis<Interval> support_to_fold(const Expression& size, const Context& context);

PerAxis<Interval> support_of(const Packet& packet, double field, double height);
PerAxis<double> highest_waves_of(const Packet& packet, double field, double height);

/// A box that holds all the states of an equilibrium's H up to this energy.
PerAxis<Interval> box_of_levels(Equilibrium equilibrium, double energy, const Context& context);

/// Where V is below this energy, within the box or beyond it. Empty if that has no end.
std::optional<PerAxis<Interval>> wells_of(const Equilibrium& equilibrium, double energy,
                                          const Context& context);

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
