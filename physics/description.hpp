#pragma once

#include <cmath>
#include <filesystem>

#include "core/expression/bounds.hpp"
#include "core/expression/complex.hpp"
#include "core/expression/table.hpp"
#include "core/measurements.hpp"
#include "core/scheme.hpp"
#include "core/stored_cells.hpp"

namespace wigner {

enum class Dynamics : std::uint8_t { quantum, classical };

struct Hamiltonian {
  double hbar = 1;
  Pair mass{1, 1};
  Expression kinetic;    ///< K(p_x, p_y, t)
  Expression potential;  ///< V(x, y, t)
  Dynamics dynamics = Dynamics::quantum;
  double field = 0;      ///< B, the charge times the magnetic field.
  Expression mixed = 0;  ///< A polynomial in all coordinates, as a Weyl symbol.

  [[nodiscard]] Expression sum() const { return kinetic + potential + mixed; }

  /// Held as it is at this time.
  [[nodiscard]] Hamiltonian at(double time) const {
    Hamiltonian held = *this;
    held.kinetic = substitute(kinetic, {{Variable::time, time}});
    held.potential = substitute(potential, {{Variable::time, time}});
    held.mixed = substitute(mixed, {{Variable::time, time}});
    return held;
  }

  /// Signed as B is.
  [[nodiscard]] double cyclotron_frequency() const {
    return field / std::sqrt(mass[0]) / std::sqrt(mass[1]);
  }
};

/// Which coordinates an operator is a function of. A constant counts as one of the positions.
inline AxisRange axes_of(const ComplexExpression& f) {
  const bool has_momenta = (f.re.variables() | f.im.variables()).meets(variables_of(momentum_axes));
  return has_momenta ? momentum_axes : position_axes;
}

inline bool mixes_positions_and_momenta(const ComplexExpression& f) {
  return axes_of(f) == momentum_axes &&
         (f.re.variables() | f.im.variables()).meets(variables_of(position_axes));
}

/// Adds rate (L rho L+ - {L+ L, rho}/2). L is linear, or a function of the positions or of the
/// momenta.
struct Jump {
  std::string key;  ///< Its table in the config.
  ComplexExpression function;
  Expression rate = 1;
};

enum class Bath : std::uint8_t { high_temperature, semiclassical };

/// Each coefficient may be a function of the time.
struct Environment {
  /// dW/dt gains diffusion[a] d2W/da2. It includes that of a bath at a high temperature.
  PerAxis<Expression> diffusion;
  std::array<Expression, 2> friction;        ///< dW/dt gains friction d(pW)/dp.
  std::array<Expression, 2> thermal_energy;  ///< k T
  Bath bath = Bath::high_temperature;
  Expression absorption;  ///< G(x, y, t)
  std::vector<Jump> jumps;

  [[nodiscard]] bool has_friction() const {
    return !std::ranges::all_of(friction, &Expression::vanishes);
  }

  /// Whether the equation runs backwards as well as forwards.
  [[nodiscard]] bool is_reversible() const {
    return std::ranges::all_of(diffusion.values, &Expression::vanishes) && !has_friction() &&
           absorption.vanishes() &&
           std::ranges::all_of(jumps, [](const Jump& jump) { return jump.rate.vanishes(); });
  }
};

/// What acts on the state in an instant.
struct Event {
  std::string key;  ///< Its table in the config.
  /// psi is multiplied by it if it is a filter, and else by exp(-i function/hbar).
  ComplexExpression function;
  bool is_a_filter = false;
  std::vector<double> times;    ///< In order.
  std::optional<double> every;  ///< If so, it repeats from the one time on.

  [[nodiscard]] std::string key_of_function() const {
    return key + (is_a_filter ? ".filter" : ".kick");
  }
};

/// (row, column) over the axes, in their order.
using AxisMatrix = PerAxis<PerAxis<double>>;

/// Whether the matrix plus half the commutators of the coordinates is. With an hbar of 0, that is
/// the matrix itself.
bool is_positive_definite(const AxisMatrix& covariance, const Grid& grid, double hbar,
                          double field);

/// In each degree of freedom, W is proportional to (-1)^n exp(-u/2) L_n(u), with n the level and
/// u = (q - center)^2/sigma_q^2 + (p - center)^2/sigma_p^2. Level 0 is a Gaussian.
struct Packet {
  PerAxis<double> center;
  PerAxis<double> sigma;
  std::array<int, all_freedoms.size()> level{};

  /// If so, it stands for a wavefunction, and p above is the canonical momentum about the centre.
  bool is_pure = true;
  /// For a Gaussian whose axes are correlated. Its diagonal is sigma squared.
  std::optional<AxisMatrix> covariance = std::nullopt;
};

struct Wavefunction {
  ComplexExpression psi;  ///< Of x and y.
};

struct WignerFunction {
  Expression w;
};

/// The Gibbs state of these energies, or their quantum ground state.
struct Equilibrium {
  double thermal_energy = 0;  ///< k T; 0 for the ground state.
  bool is_quantum = true;
  Expression kinetic;    ///< Of p_x and p_y.
  Expression potential;  ///< Of x and y.
  int level = 0;         ///< In place of the ground state.
};

struct StoredState {
  std::string key;  ///< To blame for its faults.
  std::filesystem::path path;
  std::string checksum;                                ///< Of the file, once it has been read.
  std::function<std::shared_ptr<StateSource>()> open;  ///< See outputs/initial_files.hpp.
  /// For a checkpoint that is half a kick ahead: the inverse of that half kick, at its time.
  std::optional<Multiply> inverse_kick;
};

/// One state of a mixture.
struct Component {
  std::string key;    ///< Its table in the config.
  double weight = 1;  ///< Positive. The weights sum to 1.
  std::variant<Packet, Wavefunction, WignerFunction, Equilibrium, StoredState> state;
};

struct CustomObservable {
  std::string key;  ///< Where the config defines it.
  std::string name;
  std::string text;
  Expression weight;
  bool divided_by_norm = true;
};

/// <later(t) earlier(start)>, by the quantum regression theorem.
struct Correlation {
  std::string key;  ///< Its table in the config.
  std::string name;
  ComplexExpression later;
  ComplexExpression earlier;  ///< Of the positions, or of the momenta.
};

struct Observables {
  Step every = 1;  ///< In steps of the timeline, which are substeps of the config.
  std::vector<CustomObservable> custom;
  bool survival = false;
  std::vector<Correlation>
      correlations{};  // NOLINT(readability-redundant-member-init): mostly none

  /// W itself, two for each correlation, and for the survival that of the start.
  [[nodiscard]] std::size_t states() const {
    return 1 + 2 * correlations.size() + (survival ? 1 : 0);
  }
};

struct Output {
  double projection_interval = 1;
  std::optional<double> snapshot_interval;
  bool snapshots = true;
};

enum class HealthAction : std::uint8_t { warn, stop };

enum class PropagatorKind : std::uint8_t { fused, cufft, cpu };

inline constexpr std::array all_propagator_kinds{PropagatorKind::fused, PropagatorKind::cufft,
                                                 PropagatorKind::cpu};

constexpr std::string_view name_of(PropagatorKind kind) {
  return std::array{"fused", "cufft", "cpu"}[static_cast<std::size_t>(kind)];
}

struct Compute {
  std::optional<PropagatorKind> propagator;  ///< Empty for "auto".
  Precision precision = Precision::float64;
  int device = 0;
  int threads = 0;  ///< 0 for all the cores this process may use.

  bool operator==(const Compute&) const = default;
};

/// What a config leaves to the solver. The description has a value for each all the same.
struct LeftOut {
  struct OfAxis {
    bool min = false;
    bool max = false;
    bool points = false;

    [[nodiscard]] bool any() const { return min || max || points; }
  };

  PerAxis<OfAxis> axes;
  bool step = false;
  bool order = false;
  bool projection_interval = false;

  [[nodiscard]] bool grid() const { return std::ranges::any_of(axes.values, &OfAxis::any); }
};

struct Accuracy {
  std::optional<double> tolerance;          ///< Empty for "off".
  bool has_schemes_of_a_tolerance = false;  ///< Even with none, as for `converge`.
  double max_cells = INFINITY;
  LeftOut left_out;
  Grid as_written;
  bool awaits_choices = false;  ///< The grid or the step is a placeholder. See `starting_point`.

  /// A search measures the errors, so the warnings that only guess at them are left out.
  bool is_searched = false;
  /// The run is only compared with another, so nothing checks whether its grid holds its state.
  bool is_a_companion = false;
  bool is_a_pilot = false;  ///< Only its projections count.
  Step steps_joined = 1;    ///< 2 for a companion that takes two steps of the config as one.
  int order_of_edges = 12;  ///< Of the kernel in `band_limited`.
};

/// What `prepared` has done.
struct Preparation {
  bool is_done = false;
  bool has_smoothed_jumps = false;
  double cap = INFINITY;     ///< V is flattened above this.
  std::vector<double> cuts;  ///< Times at which a step is cut, in order.
  /// For each table, 1 where the run rests on it beyond its range.
  std::vector<std::pair<std::string, Expression>> beyond_tables;
};

/// A table from a file.
struct TableFile {
  std::string key;  ///< Of its path.
  std::filesystem::path path;
  std::string checksum;  ///< Of its points and values.
  std::shared_ptr<const Table> table;
};

/// A run, as a valid config describes it.
struct Description {
  Grid grid;
  Hamiltonian hamiltonian;
  Environment environment;
  std::optional<MeanField> mean_field;
  std::vector<Event> events;  ///< Those at one time act in this order.
  std::vector<TableFile> tables;
  std::vector<Component> initial;
  Timeline timeline;
  int order = 2;  ///< Of the splitting.
  Observables observables;
  Output output;
  HealthAction health_action = HealthAction::warn;
  Compute compute;
  Accuracy accuracy;
  Preparation preparation;

  [[nodiscard]] std::vector<StoredState*> stored_states() {
    std::vector<StoredState*> states;
    for (Component& component : initial) {
      if (auto* const state = std::get_if<StoredState>(&component.state)) states.push_back(state);
    }
    return states;
  }

  /// The box and the times of the run.
  [[nodiscard]] Region region() const {
    Region region{{}, {timeline.start, timeline.end}};
    for (const Axis axis : grid.axes()) region.axes[axis] = {grid[axis].min, grid[axis].max};
    return region;
  }

  /// A hundredth of the run, or longer to keep the frames under 1 GiB.
  [[nodiscard]] double usual_projection_interval() const {
    // The frames at the start and the end come on top of those that the interval makes.
    const double frames_that_fit = std::floor((1 << 30) / frame_bytes(grid)) - 2;
    return timeline.duration() / std::clamp(frames_that_fit, 1.0, 100.0);
  }

  [[nodiscard]] Hamiltonian initial_hamiltonian() const { return hamiltonian.at(timeline.start); }

  /// The sum of all the functions in the equation but the events, in which to look for switches,
  /// pulses and waves.
  [[nodiscard]] Expression all_terms() const;

  [[nodiscard]] bool has_a_filter() const {
    return std::ranges::any_of(events, &Event::is_a_filter);
  }
  [[nodiscard]] bool conserves_norm() const {
    return environment.absorption.vanishes() && !has_a_filter();
  }
  [[nodiscard]] bool conserves_energy() const {
    const Expression energy = hamiltonian.sum() + mean_field.value_or(MeanField{}).sum();
    return !energy.variables().contains(Variable::time) && environment.is_reversible() &&
           events.empty();
  }
};

}  // namespace wigner
