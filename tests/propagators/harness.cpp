#include "tests/propagators/harness.hpp"

#include <fmt/format.h>

#include <fstream>
#include <random>

#include "initial/initial_state.hpp"
#include "physics/equation.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/expression_cases.hpp"

namespace wigner::testing {
namespace {

/// Some thousand roundings of a double, and some tens of a float.
double agreement_in(Precision precision) { return precision == Precision::float64 ? 1e-12 : 5e-6; }

Overrides with(Overrides overrides, const Overrides& more) {
  overrides.insert(overrides.end(), more.begin(), more.end());
  return overrides;
}

}  // namespace

std::vector<double> white_noise(const Grid& grid) {
  std::mt19937_64 generator(1);
  std::uniform_real_distribution<double> uniform(-1, 1);
  std::vector<double> values(grid.cells());
  for (double& value : values) value = uniform(generator);
  return values;
}

std::vector<double> cells_of(State& state) {
  std::vector<double> values(state.grid().cells());
  state.read(0, values);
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

Overrides open_physics() {
  return with(static_physics(), {"environment.friction=[0.4, 0.7]",
                                 "environment.absorption=exp(-(x - y)^2/9) + x^2*y^2/1e4",
                                 "grid.y.conjugate_max=3", "grid.p_x.conjugate_max=2"});
}

Overrides field_with_bath() {
  return {
      "hamiltonian={ hbar = 0.8, mass = [1.5, 0.7], magnetic_field = -2, potential = 'x^2*y/9' }",
      "environment={ friction = [0.3, 0], temperature = 0.05, momentum_diffusion = 0.002 }"};
}

Overrides classical_physics() {
  return with(driven_physics(),
              {"hamiltonian.dynamics=classical", "environment.absorption=1 + tanh(x*y)"});
}

Overrides fourth_order() {
  return {"time.order=4", "hamiltonian={ magnetic_field = 1.5, potential = 'x^2*y*cos(9*t)/9' }"};
}

Overrides open_fourth_order() {
  return with(field_with_bath(),
              {"time.order=4", "accuracy.tolerance=1e-3", "environment.position_diffusion=0.001",
               "hamiltonian.potential=x^2*y*cos(9*t)/9 + (x > 0.3)/2",
               "environment.absorption=exp(-(x - y)^2/9)"});
}

Overrides merged_friction() {
  return {"accuracy.tolerance=1e-3", "time.order=2", "grid.p_x.min=-5",
          "hamiltonian={ hbar = 0.8, mass = [1.5, 0.7], potential = 'x^2*y/9' }",
          "environment={ friction = [0.3, 0.6], temperature = 0.05 }"};
}

Overrides merged_field() {
  return with(field_with_bath(),
              {"accuracy.tolerance=1e-3", "time.order=2", "grid.p_y.max=5",
               "environment={ momentum_diffusion = 0.002, position_diffusion = 0.001 }"});
}

Overrides lossy_modes() {
  return {"hamiltonian={ mass = [1.5, 0.7], potential = 'x^2*y/9' }", "grid.x.min=-2",
          "environment.jumps=[{ operator = 'x + i*p_x + 1', rate = 0.02 }, "
          "{ operator = 'y + i*p_y/2', rate = 0.03 }]"};
}

Overrides turning_modes() {
  return {
      "hamiltonian.mixed=x*p_y*(1 + t) - y*p_x/2 + x*p_x/9 + y*p_x^2/20",
      "environment.friction=[\"t/2 + 0.1\", 0]",
      "environment.jumps=[{ operator = '(x + p_y + i*p_x)/9' }, { operator = 'cos(x + y)/2' }]"};
}

Overrides in_a_mean_field() {
  return {"mean_field={ contact = '1 + t', pair = 'exp(-x^2*(1 + t))' }",
          "environment={ friction = '0.1 + t', absorption = '1 + tanh(x)' }"};
}

Overrides in_a_plasma() {
  return {"mean_field={ poisson = 3, contact = 1 }", "grid.x.periodic=true", "grid.y.periodic=true",
          "initial={ type = 'wigner', w = 'exp(-p_x^2 - p_y^2)' }"};
}

Overrides with_a_short_reach() {
  return {"mean_field={ contact = 2, pair = '1/sqrt(1 + x^2 + y^2)' }", "grid.y.max=7",
          "hamiltonian.hbar=0.3", "grid.p_y.conjugate_max=2"};
}

Overrides with_tables(const std::filesystem::path& folder) {
  const std::filesystem::path path = folder / "table.txt";
  std::ofstream(path) << "0 1\n0.5 0.3\n1.7 0\n2 0.1\n3.1 0.8\n5 1\n";
  return {fmt::format("tables.bond.path='{}'", path.string()),
          "hamiltonian.potential=bond(hypot(x - 0.1, y)) + bond(x)*bond(t)"};
}

Overrides on_a_line(Index x_points, Index p_points, const Overrides& more) {
  return with(
      {fmt::format("grid={{ x = {{ min = -9, max = 8, points = {} }}, p_x = {{ min = -40, max = "
                   "50, points = {} }} }}",
                   x_points, p_points),
       "initial.sigma={ x = 1 }", "hamiltonian.potential=x^3*cos(t)/90",
       "environment={ friction = 0.4, temperature = 0.01, absorption = '1 + tanh(x)' }"},
      more);
}

Overrides static_line() {
  return {"hamiltonian.potential=x^3/90", "observables.custom.flux=x*p_x^3 + abs(p_x)",
          "environment={ momentum_diffusion = 0.004, position_diffusion = 1e-6 }"};
}

Overrides forward_line() { return {"time.order=4", "observables.custom.a=heaviside(x*p_x + t)"}; }

Overrides mixed_state() {
  return {"hamiltonian.magnetic_field=0.5",
          "initial=[{ type = 'wavefunction', psi = '(x + i*y)*exp(-(x^2 + y^2)/2 + i*x/3)' }, "
          "{ type = 'wigner', w = 'exp(-(x - p_y)^2 - y^2 - p_x^2 - p_y^2)', weight = 2 }]"};
}

Overrides thermal_state() {
  return {"hamiltonian.potential=(2 + t)*(x^2 + (y - 0.7)^2) + x^2*y^2/9", "hamiltonian.mass=0.3",
          "initial={ type = 'thermal', temperature = 1.5 }"};
}

Overrides relativistic_physics() {
  return with(static_physics(),
              {"hamiltonian.kinetic=sqrt(1 + t + p_x^2 + 2*p_y^2) + p_x*p_y/9",
               "observables.custom.joint=x*p_x*p_y + cos(y)*heaviside(p_x - p_y)"});
}

Overrides steep_physics() {
  return {"hamiltonian.potential=1e3*(x^4 + x*y^3)",
          "hamiltonian.kinetic=1e5*sqrt(100 + p_x^2 + p_y^2)"};
}

Overrides in_single(const Overrides& overrides) {
  return with(overrides, {"compute.precision=single"});
}

void check_initial_state_against_cpu(const Backend& backend, const Overrides& overrides) {
  CAPTURE(overrides);
  Description description = description_with(overrides);
  const auto cells_on = [&](const Backend& where, Precision precision) {
    description.compute.precision = precision;
    return cells_of(*build_initial_state(description, where, silent_listener()));
  };
  const Precision precision = description.compute.precision;
  CHECK(relative_error(cells_on(backend, precision), cells_on(cpu_backend(), Precision::float64)) <
        agreement_in(precision));
}

void check_against_cpu(const Backend& backend, const Overrides& overrides) {
  CAPTURE(overrides);
  Problem problem = problem_with(overrides);
  problem.probes.steps_between_full_records = 2;  // So that there are records of both kinds.
  check_problem_against_cpu(backend, problem);
}

void check_cooling_against_cpu(const Backend& backend, const GridIndex& points) {
  Problem problem = problem_with(on_points(points));
  const Hamiltonian energy{.hbar = 0.8,
                           .kinetic = expression_of("sqrt(1 + p_x^2 + p_y^2)"),
                           .potential = expression_of("hypot(x, y)")};
  problem.scheme = imaginary_time(energy, problem.grid, problem.scheme.timeline);
  check_problem_against_cpu(backend, problem);
}

void check_problem_against_cpu(const Backend& backend, const Problem& problem) {
  const std::vector<double> noise = white_noise(problem.grid);
  const auto run = [&](const Stepper& stepper) {
    Propagator& propagator = *stepper.propagator;
    stepper.state->write(0, noise);
    return std::array{propagator.measure(),
                      propagator.advance(1, 1, Stagger::half_kick_ahead).at(0),
                      propagator.advance(2, 1, Stagger::whole_step).at(0)};
  };
  const double agreement = agreement_in(problem.precision);
  const Stepper cpu(cpu_backend(),
                    {problem.grid, problem.scheme, problem.probes, Precision::float64});
  const Stepper other(backend, problem);
  const auto expected_sums = run(cpu);
  const auto sums = run(other);

  CHECK(relative_error(cells_of(*other.state), cells_of(*cpu.state)) < agreement);
  // The sums of noise are of a random size, so all steps share one scale.
  std::vector<double> integrals;
  std::vector<double> expected_integrals;
  for (std::size_t step = 0; step < sums.size(); ++step) {
    CAPTURE(step);
    std::ranges::copy(sums[step].integrals, std::back_inserter(integrals));
    std::ranges::copy(expected_sums[step].integrals, std::back_inserter(expected_integrals));
    std::ranges::copy(sums[step].occasional, std::back_inserter(integrals));
    std::ranges::copy(expected_sums[step].occasional, std::back_inserter(expected_integrals));
    check_near(sums[step].square, expected_sums[step].square, agreement);
  }
  CHECK(relative_error(integrals, expected_integrals) < agreement);
  const CellSums expected_cells = cpu.state->project();
  const CellSums cells = other.state->project();
  for (const auto& [first, second] : projections_on(problem.grid)) {
    const std::size_t plane = projection_of(first, second);
    CHECK(relative_error(cells.planes[plane], expected_cells.planes[plane]) < agreement);
  }
  check_near(cells.negative, expected_cells.negative, agreement);
}

void check_expressions(const Backend& backend, Index points) {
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

  const auto [state, propagator] = Stepper(backend, problem);
  state->fill(1);
  const std::vector<double> integrals = propagator->measure().integrals;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    INFO(cases[i].text);
    check_near(integrals[i + 1] / integrals[0], cases[i].value, 1e-14);
  }
}

void check_parameter_bits(const Backend& backend, Index points) {
  const Overrides grid = on_points({{points, points, points, points}});
  const auto state = backend.make_state(description_with(grid).grid, Precision::float64);
  for (const auto& [text, value] :
       {std::pair{"314159.2653589793", 314159.2653589793}, {"4e-7", 4e-7}}) {
    for (const std::string& weight : {std::string("a"), std::string(text)}) {
      const Description description =
          description_with(with(grid, {std::string("parameters.a=") + text,
                                       "observables.custom.w=x < 100 ? " + weight + " : 0"}));
      state->fill(description.observables.custom.front().weight);
      CHECK(cells_of(*state).back() == value);
    }
  }
}

}  // namespace wigner::testing
