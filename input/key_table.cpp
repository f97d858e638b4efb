// Every key of a config. The reader, --set, the schema and docs/keys.md all follow this table.

#include <fmt/format.h>

#include "core/expression/functions.hpp"
#include "core/grid.hpp"
#include "core/timeline.hpp"
#include "input/keys.hpp"

namespace wigner::config {
namespace {

using enum Kind;
using enum Sign;
using Keys = std::vector<Key>;

Value number(std::int64_t value) { return {value}; }
Value text(const char* value) { return {std::string(value)}; }

constexpr std::string_view chosen = "chosen to meet the tolerance";

// clang-format off

Keys of_parameters() {
  return {
    {.path = "parameters.*", .kind = expression, .meaning = "a name for use in expressions",
     .details = "Parameters may use each other, in any order. One that holds variables is allowed wherever those are.",
     .if_left_out = "none"}};
}

Keys of_tables() {
  return {
    {.path = "tables.*.path", .kind = path, .meaning = "the file of a table",
     .details = "It is text, HDF5 or netCDF. The name of the table is then a function in any expression."},
    {.path = "tables.*.columns", .kind = columns, .meaning = "the columns of the argument and of the value, in a text file",
     .details = "Numbers count from 1.", .if_left_out = "the only two"},
    {.path = "tables.*.variable", .kind = name, .meaning = "the values, in an HDF5 file",
     .details = "They have one or two dimensions.", .if_left_out = "none, for a text file"},
    {.path = "tables.*.coordinates", .kind = names, .meaning = "the points of each argument, in an HDF5 file",
     .if_left_out = "the variable's own, with `x` before `y`"}};
}

Keys of_axis(Axis axis) {
  const auto key = [&](std::string_view part) { return fmt::format("grid.{}.{}", name_of(axis), part); };
  Keys keys{
    {.path = key("min"), .kind = real, .meaning = "the first point of the axis", .if_left_out = chosen},
    {.path = key("max"), .kind = real, .meaning = "the end of the axis",
     .details = "The transforms join the ends, so this is not itself a point.", .if_left_out = chosen},
    {.path = key("points"), .kind = integer, .meaning = "the number of points",
     .details = "It may be odd or even.", .if_left_out = chosen, .least = 8, .most = most_points},
    {.path = key("conjugate_max"), .kind = real, .meaning = "the edge of the Fourier window",
     .details = "Modes beyond it are removed at each step. It is at most pi/spacing.",
     .if_left_out = "pi/spacing", .sign = positive}};
  if (position_axes.contains(axis)) {
    keys.push_back({.path = key("periodic"), .kind = boolean, .meaning = "whether the axis is one period of a lattice, or a ring",
                    .details = "It then needs `min` and `max`, which never change.", .fallback = Value(false)});
  }
  return keys;
}

Keys of_hamiltonian() {
  return {
    {.path = "hamiltonian.hbar", .kind = real, .meaning = "the reduced Planck constant",
     .fallback = number(1), .sign = positive},
    {.path = "hamiltonian.mass", .kind = real_pair, .meaning = "the mass",
     .details = "It enters the default `kinetic`, the bath, the field and the `oscillator` state.",
     .fallback = number(1), .sign = positive},
    {.path = "hamiltonian.charge", .kind = real, .meaning = "the charge",
     .details = "It multiplies `magnetic_field`.", .fallback = number(1)},
    {.path = "hamiltonian.boltzmann", .kind = real, .meaning = "Boltzmann's constant",
     .details = "Temperatures are energies unless you set it.", .fallback = number(1), .sign = positive},
    {.path = "hamiltonian.kinetic", .kind = expression, .meaning = "the kinetic energy",
     .details = "It is a function of `p_x`, `p_y` and `t`.",
     .if_left_out = "`\"p_x^2/(2*mass_x) + p_y^2/(2*mass_y)\"`"},
    {.path = "hamiltonian.potential", .kind = expression, .meaning = "the potential energy",
     .details = "It is a function of `x`, `y` and `t`.", .fallback = text("0")},
    {.path = "hamiltonian.mixed", .kind = expression, .meaning = "the part of H that mixes positions and momenta",
     .details = "It is a polynomial in them, as a Weyl symbol, whose coefficients may depend on `t`.", .if_left_out = "none"},
    {.path = "hamiltonian.dynamics", .kind = choice, .meaning = "the kind of dynamics",
     .details = "W follows the Moyal or the Poisson bracket.",
     .fallback = text("quantum"), .choices = {"quantum", "classical"}},
    {.path = "hamiltonian.magnetic_field", .kind = real, .meaning = "the uniform magnetic field",
     .details = "It points along z. Unless it is 0, leave `kinetic` out.", .fallback = number(0)}};
}

Keys of_environment() {
  return {
    {.path = "environment.momentum_diffusion", .kind = real_pair, .meaning = "the diffusion in momentum",
     .details = "This is Dp, or decoherence in position: the variance of p grows by 2 Dp t.",
     .fallback = number(0), .sign = not_negative, .may_vary = true},
    {.path = "environment.position_diffusion", .kind = real_pair, .meaning = "the diffusion in position",
     .details = "This is Dx.", .fallback = number(0), .sign = not_negative, .may_vary = true},
    {.path = "environment.friction", .kind = real_pair, .meaning = "the rate of friction",
     .details = "This is gamma: the mean of p decays at this rate.", .fallback = number(0), .sign = not_negative, .may_vary = true},
    {.path = "environment.temperature", .kind = real_pair, .meaning = "the temperature of the bath",
     .details = "It adds gamma m k T to Dp.", .fallback = number(0), .sign = not_negative, .may_vary = true},
    {.path = "environment.bath", .kind = choice, .meaning = "what friction with a temperature means",
     .details = R"(`"semiclassical"` keeps the quantum Gibbs state to second order in hbar.)",
     .fallback = text("high_temperature"), .choices = {"high_temperature", "semiclassical"}},
    {.path = "environment.absorption", .kind = expression, .meaning = "the rate at which probability is removed",
     .details = "This is G, a function of `x`, `y` and `t` that is 0 or more.", .fallback = text("0")},
    {.path = "environment.jumps.operator", .kind = expression, .meaning = "a Lindblad operator",
     .details = "It is complex, and a function of the positions, or of the momenta, or linear in all. Each has a table `[[environment.jumps]]`."},
    {.path = "environment.jumps.rate", .kind = real, .meaning = "the rate of that operator",
     .fallback = number(1), .sign = not_negative, .may_vary = true}};
}

Keys of_mean_field() {
  return {
    {.path = "mean_field.contact", .kind = real, .meaning = "the strength of a contact interaction",
     .details = "V gains it times the density.", .fallback = number(0), .may_vary = true},
    {.path = "mean_field.pair", .kind = expression, .meaning = "the potential between two particles",
     .details = "It is an even function of their separation `x`, `y`, and of `t`. V gains its convolution with the density.", .fallback = text("0")},
    {.path = "mean_field.poisson", .kind = real, .meaning = "the strength of a field that obeys Poisson's equation",
     .details = "Positive repels, and negative is gravity. It needs periodic axes.", .fallback = number(0), .may_vary = true}};
}

Keys of_events() {
  return {
    {.path = "events.time", .kind = real, .meaning = "the time at which it acts, or first acts",
     .if_left_out = "one period after the start"},
    {.path = "events.times", .kind = reals, .meaning = "the times at which it acts", .if_left_out = "none"},
    {.path = "events.every", .kind = real, .meaning = "the period with which it repeats", .if_left_out = "it does not", .sign = positive},
    {.path = "events.kick", .kind = expression, .meaning = "a kick",
     .details = "It is a real function of the positions or of the momenta, and psi is multiplied by exp(-i kick/hbar).", .if_left_out = "none"},
    {.path = "events.filter", .kind = expression, .meaning = "a filter",
     .details = "It is a complex function of the positions or of the momenta, of size 1 at most, by which psi is multiplied.", .if_left_out = "none"}};
}

Keys of_initial_state() {
  Keys keys{
    {.path = "initial.type", .kind = choice, .meaning = "the kind of initial state",
     .choices = {"gaussian", "oscillator", "wavefunction", "wigner", "thermal", "ground", "file"}},
    {.path = "initial.weight", .kind = real, .meaning = "the share of this state in the mixture",
     .details = "The weights are scaled to sum to 1.", .fallback = number(1), .sign = not_negative}};
  for (const Axis axis : all_axes) {
    keys.push_back({.path = fmt::format("initial.center.{}", name_of(axis)), .kind = real,
                    .meaning = "the centre of the state", .fallback = number(0), .types = {"gaussian", "oscillator", "thermal", "ground"}});
  }
  for (const Axis axis : all_axes) {
    keys.push_back({.path = fmt::format("initial.sigma.{}", name_of(axis)), .kind = real,
                    .meaning = "the standard deviation of W",
                    .if_left_out = momentum_axes.contains(axis) ? "that of the pure state" : "",
                    .sign = positive, .types = {"gaussian"}});
  }
  keys.insert(keys.end(), {
    {.path = "initial.covariance", .kind = matrix, .meaning = "the covariance of W",
     .details = "Its rows are in the order of the axes. It takes the place of `sigma`.", .if_left_out = "none", .types = {"gaussian"}},
    {.path = "initial.omega", .kind = real_pair, .meaning = "the oscillator's angular frequency",
     .sign = positive, .types = {"oscillator"}},
    {.path = "initial.level", .kind = integer_pair, .meaning = "the level",
     .details = "That of `ground` is one number, which counts all eigenstates from the lowest.",
     .fallback = number(0), .most = functions::highest_laguerre_order, .types = {"oscillator", "ground"}},
    {.path = "initial.psi", .kind = expression, .meaning = "the wavefunction",
     .details = "It is a function of `x`, `y` and the imaginary unit `i`.", .types = {"wavefunction"}},
    {.path = "initial.w", .kind = expression, .meaning = "the Wigner function",
     .details = "It is a function of `x`, `y`, `p_x` and `p_y`.", .types = {"wigner"}},
    {.path = "initial.temperature", .kind = real, .meaning = "the temperature of the state",
     .details = "In quantum dynamics, 0 gives the ground state.", .sign = not_negative, .types = {"thermal"}},
    {.path = "initial.potential", .kind = expression, .meaning = "the potential that holds the state",
     .details = "It is a function of `x` and `y`.", .if_left_out = "the Hamiltonian's at the start",
     .types = {"thermal", "ground"}},
    {.path = "initial.path", .kind = path, .meaning = "the snapshot to start from", .types = {"file"}}});
  return keys;
}

Keys of_time() {
  return {
    {.path = "time.start", .kind = real, .meaning = "the time of the initial state",
     .details = "`t` in expressions, `end` and all stored times are on this clock.", .fallback = number(0)},
    {.path = "time.end", .kind = real, .meaning = "the time at which the run ends"},
    {.path = "time.step", .kind = real, .meaning = "the largest time step",
     .details = "It is shortened evenly, unless it divides `end` - `start` to a part in 10^9.",
     .if_left_out = "chosen, so that the rows are a multiple of 100", .sign = positive},
    {.path = "time.substeps", .kind = integer, .meaning = "the number of equal parts that each step is taken in",
     .details = "The rows stay at the steps. A tolerance raises it as needed.", .fallback = number(1), .least = 1, .most = most_steps},
    {.path = "time.order", .kind = integer_choice, .meaning = "the order of the splitting",
     .if_left_out = "4, unless a written step is good enough at 2; without a tolerance, 2", .choices = {"2", "4"}}};
}

Keys of_accuracy() {
  return {
    {.path = "accuracy.tolerance", .kind = real, .meaning = "the largest error of any series, as a share of its scale",
     .details = R"(It lies between 1e-10 and 0.1. With `"off"`, the grid and the step are exactly as written.)",
     .fallback = Value(1e-3), .sign = positive, .choices = {"off"}},
    {.path = "accuracy.max_cells", .kind = real, .meaning = "the number of cells up to which the grid may grow",
     .if_left_out = "what fits the memory if `points` is left out; else 2^24, or 16 times the cells as written if that is more",
     .sign = positive}};
}

Keys of_observables() {
  return {
    {.path = "observables.every", .kind = integer, .meaning = "the steps between measurements",
     .details = "The start and the end are always measured.", .fallback = number(1), .least = 1, .most = most_steps},
    {.path = "observables.custom.*", .kind = expression, .meaning = "a function to average over W",
     .details = "It may hold `x`, `y`, `p_x`, `p_y` and `t`, and adds a series under its name.", .if_left_out = "none"},
    {.path = "observables.integrals.*", .kind = expression, .meaning = "a function to integrate against W",
     .details = "It is like a `custom` one, but not divided by the norm.", .if_left_out = "none"},
    {.path = "observables.survival", .kind = boolean, .meaning = "whether to measure the overlap with the initial state",
     .fallback = Value(false)},
    {.path = "observables.correlations.*.later", .kind = expression, .meaning = "the operator at the time of a row",
     .details = "It is complex, and any function that an average takes."},
    {.path = "observables.correlations.*.earlier", .kind = expression, .meaning = "the operator at the start",
     .details = "It is a complex function of the positions or of the momenta."}};
}

Keys of_output() {
  return {
    {.path = "output.directory", .kind = path, .meaning = "where the results go",
     .if_left_out = "`results/<config name>` in the working directory"},
    {.path = "output.projection_interval", .kind = real, .meaning = "the time between frames",
     .details = "They are taken at the start, the step nearest each multiple after it, and the end.",
     .if_left_out = "a hundredth of the run, or longer to keep the frames under 1 GiB", .sign = positive},
    {.path = "output.snapshot_interval", .kind = real, .meaning = "the time between snapshots",
     .details = "They are taken as frames are.", .if_left_out = "only the final state", .sign = positive},
    {.path = "output.snapshots", .kind = boolean, .meaning = "whether to store the full state",
     .details = "With `false`, a finished run leaves none, and so cannot be extended.", .fallback = Value(true)},
    {.path = "output.checkpoint_minutes", .kind = real, .meaning = "the minutes of wall time between checkpoints",
     .fallback = number(15), .sign = positive}};
}

Keys of_health() {
  return {
    {.path = "health.action", .kind = choice, .meaning = "what a warning about the results leads to",
     .details = "With `\"stop\"`, the run ends at its first such warning, with exit status 1 and a checkpoint.",
     .fallback = text("warn"), .choices = {"warn", "stop"}}};
}

Keys of_compute() {
  return {
    {.path = "compute.propagator", .kind = choice, .meaning = "the propagator",
     .details = "`\"auto\"` takes the first of the three that can run the config, and says why. One that you name either runs or is refused.",
     .fallback = text("auto"), .choices = {"auto", "fused", "cufft", "cpu"}},
    {.path = "compute.precision", .kind = choice, .meaning = "the precision of the state",
     .fallback = text("double"), .choices = {"double", "single"}},
    {.path = "compute.device", .kind = integer, .meaning = "the number of the GPU",
     .details = "`wigner_sim info` lists them.", .fallback = number(0), .most = 1023},
    {.path = "compute.threads", .kind = integer, .meaning = "the number of CPU threads",
     .details = "0 is `OMP_NUM_THREADS`, or else all cores that the process may use within its CPU quota.", .fallback = number(0), .most = 1024}};
}

Keys of_sweep() {
  return {
    {.path = "sweep.mode", .kind = choice, .meaning = "how the values make runs",
     .details = R"(`"product"` takes every combination, with the last key fastest. `"zip"` takes the first of each, then the second, and so on.)",
     .fallback = text("product"), .choices = {"product", "zip"}},
    {.path = "sweep.values.*", .kind = swept, .meaning = "the values that `wigner_sim sweep` gives the key of this name",
     .details = R"(It is any key that holds one number or string. A range has `start`, `stop` (included), `count`, and a `scale` of `"linear"` (the default) or `"log"`.)",
     .if_left_out = "none"}};
}

// clang-format on

Keys make_keys() {
  Keys keys;
  for (const Keys& table :
       {of_parameters(), of_tables(), of_axis(Axis::x), of_axis(Axis::y), of_axis(Axis::p_x),
        of_axis(Axis::p_y), of_hamiltonian(), of_environment(), of_mean_field(), of_initial_state(),
        of_events(), of_time(), of_accuracy(), of_observables(), of_output(), of_health(),
        of_compute(), of_sweep()}) {
    keys.insert(keys.end(), table.begin(), table.end());
  }
  return keys;
}

}  // namespace

std::span<const Key> all_keys() {
  static const Keys keys = make_keys();
  return keys;
}

}  // namespace wigner::config
