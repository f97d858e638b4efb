#include "tests/propagators/harness.hpp"

#include <random>

#include "propagators/cpu/cpu_propagator.hpp"
#include "propagators/cufft/cufft_propagator.hpp"
#include "propagators/fused/fused_propagator.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/expression_cases.hpp"

namespace wigner::testing {
namespace {

constexpr double agreement = 1e-12;

Overrides with(Overrides overrides, const Overrides& more) {
  overrides.insert(overrides.end(), more.begin(), more.end());
  return overrides;
}

}  // namespace

MakePropagator cufft_on(gpu::Device& device) {
  return [&](Problem problem) { return make_cufft_propagator(std::move(problem), device); };
}

MakePropagator fused_on(gpu::Device& device) {
  return [&](Problem problem) {
    const FusedPlan plan = std::get<FusedPlan>(plan_fused(problem, device.info()));
    return make_fused_propagator(std::move(problem), plan, device);
  };
}

std::vector<Real> white_noise(const Grid& grid) {
  std::mt19937_64 generator(1);
  std::uniform_real_distribution<Real> uniform(-1, 1);
  std::vector<Real> values(grid.cells());
  for (Real& value : values) value = uniform(generator);
  return values;
}

std::vector<Real> state_of(Propagator& propagator, const Grid& grid) {
  std::vector<Real> values(grid.cells());
  propagator.read(0, values);
  return values;
}

double relative_error(const std::vector<double>& values, const std::vector<double>& expected) {
  if (values.size() != expected.size()) return NAN;
  double difference = 0;
  double magnitude = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::isnan(values[i] - expected[i])) return NAN;
    difference = std::max(difference, std::abs(values[i] - expected[i]));
    magnitude = std::max(magnitude, std::abs(expected[i]));
  }
  return difference / magnitude;
}

Overrides static_physics() {
  return {"parameters.c=0.11",
          "hamiltonian.hbar=0.8",
          "hamiltonian.mass=[1.5, 0.7]",
          "hamiltonian.potential=(x^2 + y^2)/2 + c*(x^2*y - y^3/3)",
          "hamiltonian.kinetic=p_x^2/(2*mass_x) + p_y^2/(2*mass_y) + (p_x^3 - p_y^3/2)/100",
          "environment.momentum_diffusion=[0.004, 0.002]",
          "environment.position_diffusion=[0.001, 0.003]",
          "observables.custom.flux=x*p_x^3 + heaviside(y)*abs(p_y)"};
}

Overrides driven_physics() {
  return with(static_physics(),
              {"hamiltonian.potential=x^2*(1 + t)/2 + c*x*y^2*cos(3*t) + exp(-y^2)",
               "hamiltonian.kinetic=(p_x - sin(5*t))^2/2 + (1 + t)*p_y^2/3",
               "observables.custom.turning=cos(t*x)*sin(p_y + 7*t)"});
}

Overrides general_averages() {
  return with(static_physics(), {"observables.custom.joint=x*p_x*p_y",
                                 "observables.integrals.outgoing=heaviside(x*p_x + y*p_y + t)"});
}

void check_against_cpu(const MakePropagator& make, const Overrides& overrides) {
  CAPTURE(overrides);
  const Problem problem = problem_with(overrides);
  const std::vector<Real> noise = white_noise(problem.grid);
  const auto run = [&](Propagator& propagator) {
    propagator.write(0, noise);
    return std::array{propagator.measure(), propagator.advance(1, 1, Landing::in_flight).at(0),
                      propagator.advance(2, 1, Landing::whole_step).at(0)};
  };
  const auto cpu = make_cpu_propagator(problem);
  const auto other = make(problem);
  const auto expected_sums = run(*cpu);
  const auto sums = run(*other);

  CHECK(relative_error(state_of(*other, problem.grid), state_of(*cpu, problem.grid)) < agreement);
  for (std::size_t step = 0; step < sums.size(); ++step) {
    CAPTURE(step);
    CHECK(relative_error(sums[step].integrals, expected_sums[step].integrals) < agreement);
    check_near(sums[step].square, expected_sums[step].square, agreement);
  }
  const CellSums expected_cells = cpu->project();
  const CellSums cells = other->project();
  for (std::size_t plane = 0; plane < cells.planes.size(); ++plane) {
    CHECK(relative_error(cells.planes[plane], expected_cells.planes[plane]) < agreement);
  }
  check_near(cells.negative, expected_cells.negative, agreement);
}

void check_expressions(const MakePropagator& make, Index points) {
  // Each case is finite at x = 3, y = -2, so every other point is mapped to that one. It then goes
  // through a function that the compiler cannot see through.
  const std::vector<ExpressionCase> cases = expression_cases();
  const Substitution fixed_point{{Variable::x, expression_of("max(3, x - 100)")},
                                 {Variable::y, expression_of("max(-2, y - 100)")}};
  Problem problem = problem_with(on_points({{points, points, points, points}}));
  Probes probes{1};
  for (const auto& [text, value] : cases) {
    probes.push_back(substitute(expression_of(text), fixed_point));
  }
  problem.probes = FactoredProbes(probes);

  const auto propagator = make(problem);
  propagator->fill(1);
  const std::vector<double> integrals = propagator->measure().integrals;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    INFO(cases[i].text);
    check_near(integrals[i + 1] / integrals[0], cases[i].value, 1e-14);
  }
}

void check_parameter_bits(const MakePropagator& make, Index points) {
  const Overrides grid = on_points({{points, points, points, points}});
  const auto propagator = make(problem_with(grid));
  for (const auto& [text, value] :
       {std::pair{"314159.2653589793", 314159.2653589793}, {"4e-7", 4e-7}}) {
    for (const std::string& weight : {std::string("a"), std::string(text)}) {
      const Description description =
          description_with(with(grid, {std::string("parameters.a=") + text,
                                       "observables.custom.w=x < 100 ? " + weight + " : 0"}));
      propagator->fill(description.observables.custom.front().weight);
      CHECK(state_of(*propagator, description.grid).back() == value);
    }
  }
}

}  // namespace wigner::testing
