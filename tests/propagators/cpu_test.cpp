// The cpu propagator against a slow, plain oracle, which shares neither its scheme nor its sums.

#include <omp.h>

#include <complex>
#include <numbers>

#include "tests/propagators/harness.hpp"
#include "tests/support/catch.hpp"

namespace wigner::testing {
namespace {

using Complex = std::complex<double>;
using Field = std::vector<Complex>;
using Point = std::array<double, 4>;

constexpr double hbar = 0.8;
constexpr double dt = 0.05;
constexpr Point diffusion{0.001, 0.003, 0.004, 0.002};

double potential(double x, double y, double t) { return x * x * y / 5 + std::cos(x - 3 * t); }
double kinetic(double px, double py, double t) { return std::sqrt(1 + t + px * px + py * py); }

const Overrides oracle_physics{"hamiltonian.hbar=0.8",
                               "hamiltonian.potential=x^2*y/5 + cos(x - 3*t)",
                               "hamiltonian.kinetic=sqrt(1 + t + p_x^2 + p_y^2)",
                               "environment.position_diffusion=[0.001, 0.003]",
                               "environment.momentum_diffusion=[0.004, 0.002]"};

void transform(Field& field, const Grid& grid, Axis axis, double sign) {
  const Index n = grid[axis].points;
  const Index stride = grid.cells() / grid.cells({Axis::x, axis});
  Field result(field.size());
  for (Index cell = 0; cell < grid.cells(); ++cell) {
    const Index k = cell / stride % n;
    for (Index j = 0; j < n; ++j) {
      const double turns = static_cast<double>(j * k % n) / static_cast<double>(n);
      result[cell] += field[cell + (j - k) * stride] *
                      std::polar(1 / std::sqrt(n), sign * 2 * std::numbers::pi * turns);
    }
  }
  field = result;
}

/// `energy` is V for a kick and -K for a drift.
template <class Energy>
void multiply(Field& field, const Grid& grid, AxisRange axes, double duration, Energy energy) {
  for (const Axis axis : {axes.first, axes.last}) transform(field, grid, axis, -1);
  for (Index cell = 0; cell < grid.cells(); ++cell) {
    const GridIndex index = unflatten(cell, grid.extents());
    std::array<double, 2> center{};
    std::array<double, 2> shift{};
    double damping = 0;
    for (const Axis axis : all_axes) {
      const auto& [min, max, n, window, topology, part] = grid[axis];
      const auto number = static_cast<std::size_t>(axis);
      const Index j = index[axis];
      if (axes.contains(axis)) {
        const double k =
            2 * std::numbers::pi / (max - min) * static_cast<double>(2 * j > n ? j - n : j);
        shift[number % 2] = 2 * j == n ? 0 : hbar * k / 2;
        damping += diffusion[number] * k * k;
      } else {
        center[number % 2] = min + static_cast<double>(j) * (max - min) / static_cast<double>(n);
      }
    }
    const double difference = energy(center[0] + shift[0], center[1] + shift[1]) -
                              energy(center[0] - shift[0], center[1] - shift[1]);
    field[cell] *= std::exp(duration * Complex(-damping, difference / hbar));
  }
  for (const Axis axis : {axes.first, axes.last}) transform(field, grid, axis, +1);
}

void step(Field& field, const Grid& grid, double t) {
  multiply(field, grid, momentum_axes, dt / 2,
           [&](double x, double y) { return potential(x, y, t); });
  multiply(field, grid, position_axes, dt,
           [&](double px, double py) { return -kinetic(px, py, t + dt / 2); });
  multiply(field, grid, momentum_axes, dt / 2,
           [&](double x, double y) { return potential(x, y, t + dt); });
}

TEST_CASE("cpu steps white noise as the definition does") {
  const GridIndex points = GENERATE(GridIndex{{8, 10, 12, 8}}, GridIndex{{9, 8, 11, 13}});
  const Problem problem = problem_with(on_points(points, oracle_physics));
  const std::vector<double> noise = white_noise(problem.grid);
  const auto [state, propagator] = Stepper(cpu_backend(), problem);
  state->write(0, noise);
  propagator->advance(3, 2, Stagger::whole_step);

  Field field(noise.begin(), noise.end());
  for (int n = 0; n < 3; ++n) step(field, problem.grid, n * dt);
  std::vector<double> expected;
  double imaginary = 0;
  for (const Complex value : field) {
    expected.push_back(value.real());
    imaginary = std::max(imaginary, std::abs(value.imag()));
  }
  CHECK(imaginary < 1e-13);
  CHECK(relative_error(cells_of(*state), expected) < 1e-12);
}

TEST_CASE("cpu steps a separable drift as it steps a general one") {
  // Lines go in pairs along x if y is even, and along y if x is.
  const GridIndex points = GENERATE(GridIndex{{10, 9, 12, 11}}, GridIndex{{9, 10, 11, 13}});
  const auto state_with = [&](const char* kinetic_energy) {
    const Problem problem = problem_with(
        on_points(points, {kinetic_energy, "environment.position_diffusion=[0.01, 0.03]"}));
    const auto [state, propagator] = Stepper(cpu_backend(), problem);
    state->write(0, white_noise(problem.grid));
    propagator->advance(2, 1, Stagger::whole_step);
    return std::pair{split_by_freedom(std::get<Multiply>(problem.scheme.body.front())).has_value(),
                     cells_of(*state)};
  };
  const auto [splits, split] = state_with("hamiltonian.kinetic=p_x^2 + p_y^4/9");
  const auto [also_splits, whole] = state_with("hamiltonian.kinetic=abs(p_x^2 + p_y^4/9)");
  CHECK(splits);
  CHECK_FALSE(also_splits);
  CHECK(relative_error(split, whole) < 1e-12);
}

TEST_CASE("cpu's sums and projections are those of the state") {
  Problem problem = problem_with(on_points({{9, 8, 11, 10}}, driven_physics()));
  problem.probes = FactoredProbes({expression_of("x*p_y - t*y*p_x"),
                                   expression_of("sin(x*p_x + t)"), expression_of("p_x*p_y")});
  const Grid& grid = problem.grid;
  const auto [state, propagator] = Stepper(cpu_backend(), problem);
  state->write(0, white_noise(grid));
  const Sums sums = propagator->advance(1, 1, Stagger::whole_step).at(0);
  const std::vector<double> w = cells_of(*state);

  Sums expected{.step = 1, .integrals = {0, 0, 0}, .square = 0, .occasional = {}};
  CellSums expected_cells;
  for (Index cell = 0; cell < grid.cells(); ++cell) {
    const GridIndex index = unflatten(cell, grid.extents());
    PerAxis<double> point;
    for (const Axis axis : all_axes) point[axis] = grid[axis].coordinates()[index[axis]];
    const auto [x, y, px, py] = point.values;
    const double weight = w[cell] * grid.cell_volume();
    expected.integrals[0] += (x * py - dt * y * px) * weight;
    expected.integrals[1] += std::sin(x * px + dt) * weight;
    expected.integrals[2] += px * py * weight;
    expected.square += w[cell] * weight;
    expected_cells.negative += std::max(0.0, -w[cell]);
    for (const auto& [first, second] : projection_axes) {
      std::vector<double>& plane = expected_cells.planes[projection_of(first, second)];
      plane.resize(grid[first].points * grid[second].points);
      plane[index[first] * grid[second].points + index[second]] += w[cell];
    }
  }
  CHECK(relative_error(sums.integrals, expected.integrals) < 1e-12);
  check_near(sums.square, expected.square, 1e-12);
  const CellSums cells = state->project();
  check_near(cells.negative, expected_cells.negative, 1e-12);
  for (std::size_t plane = 0; plane < cells.planes.size(); ++plane) {
    CHECK(relative_error(cells.planes[plane], expected_cells.planes[plane]) < 1e-12);
  }
}

TEST_CASE("neither the threads nor the batches change a bit on cpu") {
  const Problem problem =
      problem_with(on_points({{9, 12, 10, 11}}, GENERATE(general_averages(), open_physics())));
  const auto run = [&](int threads, const std::vector<Step>& pauses) {
    const int usual_threads = omp_get_max_threads();
    omp_set_num_threads(threads);
    const auto [state, propagator] = Stepper(cpu_backend(), problem);
    state->write(0, white_noise(problem.grid));
    for (const Step pause : pauses) propagator->advance(pause, 1, Stagger::half_kick_ahead);
    const Sums sums = propagator->advance(6, 1, Stagger::whole_step).back();
    const CellSums cells = state->project();
    omp_set_num_threads(usual_threads);
    return std::tuple{cells_of(*state), sums.integrals, sums.square, cells.planes};
  };
  CHECK((run(1, {}) == run(3, {1, 4})));
}

TEST_CASE("cpu's sums from the spectrum are those from the cells") {
  const GridIndex points =
      GENERATE(GridIndex{{8, 9, 10, 12}}, GridIndex{{9, 8, 11, 13}}, GridIndex{{8, 8, 9, 10}});
  const Problem problem = problem_with(
      GENERATE_COPY(on_points(points, relativistic_physics()), on_a_line(9, points[Axis::p_y])));
  const auto [state, propagator] = Stepper(cpu_backend(), problem);
  state->write(0, white_noise(problem.grid));
  const Sums from_spectrum = propagator->advance(2, 1, Stagger::whole_step).back();
  const Sums from_cells = propagator->measure();
  CHECK(relative_error(from_spectrum.integrals, from_cells.integrals) < 1e-12);
  check_near(from_spectrum.square, from_cells.square, 1e-12);
}

TEST_CASE("cpu in single precision agrees with cpu in double") {
  for (const Overrides& physics : {steep_physics(), relativistic_physics(), general_averages(),
                                   open_physics(), field_with_bath()}) {
    check_against_cpu(cpu_backend(), on_points({{10, 12, 9, 14}}, in_single(physics)));
  }
  check_against_cpu(cpu_backend(), in_single(on_a_line(70, 150)));
  check_initial_state_against_cpu(cpu_backend(),
                                  on_points({{8, 9, 11, 10}}, in_single(mixed_state())));
}

TEST_CASE("a state that is half a kick ahead cannot be measured") {
  const auto [state, propagator] = Stepper(cpu_backend(), problem_with({}));
  state->fill(1);
  propagator->advance(1, 1, Stagger::half_kick_ahead);
  CHECK_THROWS_AS(propagator->measure(), std::logic_error);
}

TEST_CASE("cpu evaluates expressions and parameters exactly") {
  check_expressions(cpu_backend(), 8);
  check_parameter_bits(cpu_backend(), 8);
}

TEST_CASE("occasional probes are summed at their stride and at the end, and change no other") {
  Problem problem = problem_with(on_points({{8, 9, 10, 12}}, {"time={end=0.5,step=0.1}"}));
  const Expression weight = expression_of("x*p_y^3 + y");
  const auto sums_of = [&](const FactoredProbes& probes) {
    problem.probes = probes;
    const Stepper stepper(cpu_backend(), problem);
    stepper.state->write(0, white_noise(problem.grid));
    return stepper.propagator->advance(5, 1, Stagger::whole_step);
  };
  const std::vector<Sums> always = sums_of(FactoredProbes({Variable::p_x, weight}));
  for (const Sums& sums : sums_of(FactoredProbes({Variable::p_x}, {{weight}, 3}))) {
    const std::vector<double>& expected = always.at(sums.step - 1).integrals;
    const bool is_due = sums.step == 3 || sums.step == 5;
    CHECK(sums.integrals == std::vector{expected[0]});
    CHECK(sums.occasional == (is_due ? std::vector{expected[1]} : std::vector<double>{}));
  }
}

}  // namespace
}  // namespace wigner::testing
