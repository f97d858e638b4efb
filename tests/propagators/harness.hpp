#pragma once

#include <memory>
#include <vector>

#include "propagators/backends.hpp"
#include "tests/support/fixtures.hpp"

namespace wigner::testing {

/// Every length up to 256 that `fused` takes. The list is written out, so that the planner cannot
/// shorten it.
inline constexpr std::array<Index, 32> fast_lengths{
    16, 18,  20,  24,  30,  32,  36,  40,  48,  50,  54,  60,  64,  72,  80,  90,
    96, 100, 108, 120, 128, 144, 150, 160, 162, 180, 192, 200, 216, 240, 250, 256};

/// Likewise those that only several cards hold on all axes.
inline constexpr std::array<Index, 8> long_lengths{320, 384, 512, 576, 640, 768, 960, 1024};

/// A propagator and its state.
struct Stepper {
  Stepper(const Backend& backend, const Problem& problem)
      : state(backend.make_state(problem.grid, problem.precision)),
        propagator(backend.compile(problem, *state)) {}

  std::unique_ptr<State> state;
  std::unique_ptr<Propagator> propagator;
};

/// Uniform in [-1, 1), and the same each time. Smooth data would hide faults at the Nyquist modes.
std::vector<double> white_noise(const Grid& grid);

std::vector<double> cells_of(State& state);

/// The largest difference, over the largest magnitude in `expected`. NaN if there is one.
double relative_error(const std::vector<double>& values, const std::vector<double>& expected);

/// A cubic potential, a kinetic energy with odd powers, four different diffusions, hbar and masses
/// other than 1, and custom averages that the fused kick can take.
Overrides static_physics();

/// The same, with V, K and an average that depend on the time.
Overrides driven_physics();

/// The same, with averages that do not separate.
Overrides general_averages();

/// Friction on both axes, an absorption that does not separate, and Fourier windows.
Overrides open_physics();

/// A field with unequal masses, and a bath.
Overrides field_with_bath();

/// Classical dynamics, driven, with absorption.
Overrides classical_physics();

/// Fourth order, with a field and a driven potential.
Overrides fourth_order();

/// The forward scheme with every term, and a jump that a tolerance smooths.
Overrides open_fourth_order();

/// Under a tolerance, where the kick of `fused` takes them over.
Overrides merged_friction();
Overrides merged_field();

/// Weak linear jumps, whose shears the kick of `fused` takes over.
Overrides lossy_modes();

/// A linear flow that changes, a slanted diffusion, a sheared kick and a jump that is not linear.
Overrides turning_modes();

Overrides in_a_mean_field();

/// With periodic positions.
Overrides in_a_plasma();

/// A mean field of which a kick samples little beyond the box.
Overrides with_a_short_reach();

/// A potential from a file, which it writes there.
Overrides with_tables(const std::filesystem::path& folder);

/// One degree of freedom with friction, absorption and a drive, and then these.
Overrides on_a_line(Index x_points, Index p_points, const Overrides& more = {});

/// Changes to that: nothing depends on the time; and fourth order.
Overrides static_line();
Overrides forward_line();

/// A mixture of a wavefunction and a Wigner function.
Overrides mixed_state();

/// The Gibbs state of a driven potential at t = 0.
Overrides thermal_state();

/// As `static_physics`, with averages of functions of both momenta, and a kinetic energy that does
/// not separate.
Overrides relativistic_physics();

/// Phases of 10^4 radians and more, of which a float would keep three digits.
Overrides steep_physics();

/// These overrides, in single precision.
Overrides in_single(const Overrides& overrides);

// In single precision, the reference of these two is still `cpu` in double.

/// Builds the initial state, and compares it with that of `cpu`.
void check_initial_state_against_cpu(const Backend& backend, const Overrides& overrides);

/// Steps white noise, stagger in both ways, and compares all results with those of `cpu`.
void check_against_cpu(const Backend& backend, const Overrides& overrides);
void check_problem_against_cpu(const Backend& backend, const Problem& problem);

/// The same in imaginary time, with a K and a V that do not separate.
void check_cooling_against_cpu(const Backend& backend, const GridIndex& points);

/// Evaluates each of `expression_cases` in the propagator's own generated code.
void check_expressions(const Backend& backend, Index points);

/// A parameter must reach the generated code with all its bits.
void check_parameter_bits(const Backend& backend, Index points);

}  // namespace wigner::testing
