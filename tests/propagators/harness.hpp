#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/gpu/device.hpp"
#include "tests/support/fixtures.hpp"

namespace wigner::testing {

using MakePropagator = std::function<std::unique_ptr<Propagator>(Problem)>;

MakePropagator cufft_on(gpu::Device& device);
MakePropagator fused_on(gpu::Device& device);

/// Uniform in [-1, 1), and the same each time. Smooth data would hide faults at the Nyquist modes.
std::vector<Real> white_noise(const Grid& grid);

std::vector<Real> state_of(Propagator& propagator, const Grid& grid);

/// The largest difference, over the largest magnitude in `expected`. NaN if there is one.
double relative_error(const std::vector<double>& values, const std::vector<double>& expected);

/// A cubic potential, a kinetic energy with odd powers, four different diffusions, hbar and masses
/// other than 1, and custom averages that the fused kick can take.
Overrides static_physics();

/// The same, with V, K and an average that depend on the time.
Overrides driven_physics();

/// The same, with averages that do not separate.
Overrides general_averages();

/// Steps white noise, landing in both ways, and compares all results with those of `cpu`.
void check_against_cpu(const MakePropagator& make, const Overrides& overrides);

/// Evaluates each of `expression_cases` in the propagator's own generated code.
void check_expressions(const MakePropagator& make, Index points);

/// A parameter must reach the generated code with all its bits.
void check_parameter_bits(const MakePropagator& make, Index points);

}  // namespace wigner::testing
