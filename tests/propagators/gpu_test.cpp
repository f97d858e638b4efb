// The GPU propagators on a real GPU.

#include "propagators/fused/plan.hpp"
#include "tests/propagators/harness.hpp"
#include "tests/support/catch.hpp"

namespace wigner::testing {
namespace {

gpu::Device& device() {
  // Never destroyed, since CUDA may have shut down before the destructors of statics run.
  static gpu::Device& first =
      *std::get<std::unique_ptr<gpu::Device>>(gpu::open_device(0)).release();
  return first;
}

Backend either_backend() {
  return GENERATE(true, false) ? fused_backend(device()) : cufft_backend(device());
}

/// A card with little shared memory cannot hold every plane.
void check_fused_where_it_fits(const Overrides& overrides) {
  const auto plan = plan_fused(problem_with(overrides), device().info());
  if (const auto* const refusal = std::get_if<Refusal>(&plan)) {
    check_contains(refusal->reason, "shared memory");
  } else {
    check_against_cpu(fused_backend(device()), overrides);
  }
}

TEST_CASE("cufft agrees with cpu on white noise", "[.gpu][sanitize]") {
  check_against_cpu(cufft_backend(device()), on_points({{8, 10, 12, 8}}, general_averages()));
  check_against_cpu(cufft_backend(device()), on_points({{9, 11, 15, 13}}, driven_physics()));
}

TEST_CASE("cufft agrees with cpu on awkward sizes and any kinetic energy", "[.gpu]") {
  Overrides physics = static_physics();
  physics.emplace_back("hamiltonian.kinetic=sqrt(1 + p_x^2 + p_y^2)");
  check_against_cpu(cufft_backend(device()), on_points({{45, 48, 40, 42}}, physics));
  check_against_cpu(cufft_backend(device()), on_points({{131, 8, 9, 137}}, physics));
}

TEST_CASE("fused agrees with cpu on white noise", "[.gpu][sanitize]") {
  check_fused_where_it_fits(on_points({{32, 32, 128, 128}}, static_physics()));
  check_fused_where_it_fits(on_points({{64, 32, 32, 64}}, driven_physics()));
  check_fused_where_it_fits(on_points({{32, 128, 32, 32}}, general_averages()));
}

TEST_CASE("fused agrees with cpu for every shape of a momentum plane", "[.gpu]") {
  // The positions make a Latin square, so each drift meets each length with each momentum length.
  constexpr std::array<Index, 3> lengths{32, 64, 128};
  const std::size_t row = GENERATE(0, 1, 2);
  const std::size_t column = GENERATE(0, 1, 2);
  const GridIndex points{{lengths[(row + column) % 3], lengths[(row + 2 * column) % 3],
                          lengths[row], lengths[column]}};
  check_fused_where_it_fits(on_points(points, row == column ? driven_physics() : static_physics()));
  Overrides physics = field_with_bath();
  physics.insert(physics.end(),
                 {"environment.friction=0.3", "environment.absorption=1 + tanh(x*y)"});
  check_fused_where_it_fits(on_points({{32, 32, lengths[row], lengths[column]}}, physics));
}

TEST_CASE("the GPU agrees with cpu on every term", "[.gpu][sanitize]") {
  for (const Overrides& physics :
       {open_physics(), field_with_bath(), classical_physics(), fourth_order()}) {
    check_against_cpu(cufft_backend(device()), on_points({{9, 12, 18, 17}}, physics));
    check_against_cpu(fused_backend(device()), on_points({{32, 32, 32, 32}}, physics));
  }
  check_against_cpu(cufft_backend(device()), on_a_line(70, 150));
  check_initial_state_against_cpu(cufft_backend(device()),
                                  on_points({{8, 9, 11, 10}}, mixed_state()));
}

TEST_CASE("cufft agrees with cpu on long lines", "[.gpu]") {
  check_against_cpu(cufft_backend(device()), on_a_line(4096, 4096));
  check_against_cpu(cufft_backend(device()), on_a_line(1001, 777));
  check_against_cpu(cufft_backend(device()), on_points({{8, 9, 135, 140}}, open_physics()));
}

TEST_CASE("the GPU builds the initial states of cpu", "[.gpu]") {
  const Backend backend = either_backend();
  check_initial_state_against_cpu(backend, on_points({{32, 64, 64, 32}}, mixed_state()));
  check_initial_state_against_cpu(backend, on_points({{32, 32, 32, 32}}, thermal_state()));
}

TEST_CASE("the GPU evaluates expressions and parameters exactly", "[.gpu]") {
  const Backend backend = either_backend();
  check_expressions(backend, 32);
  check_parameter_bits(backend, 32);
}

TEST_CASE("the batches change no bit on the GPU, however many records they hold", "[.gpu]") {
  Overrides overrides = on_points({{32, 32, 32, 32}}, driven_physics());
  overrides.emplace_back("time.step=1/1100");
  const Problem problem = problem_with(overrides);
  const Backend backend = either_backend();
  const auto run = [&](Step batch) {
    const auto [state, propagator] = Stepper(backend, problem);
    state->write(0, white_noise(problem.grid));
    std::vector<std::vector<double>> integrals;
    for (Step last = batch; last <= 1100; last += batch) {
      const Landing landing = last == 1100 ? Landing::whole_step : Landing::in_flight;
      for (const Sums& sums : propagator->advance(last, 1, landing)) {
        integrals.push_back(sums.integrals);
      }
    }
    CHECK(integrals.size() == 1100);
    return std::pair{integrals, cells_of(*state)};
  };
  CHECK((run(1100) == run(11)));
}

TEST_CASE("the estimates of device memory hold, and are small", "[.gpu]") {
  const auto check_memory = [](const Backend& backend, auto estimate, Index points,
                               double most_states) {
    CAPTURE(points);
    const Problem problem = problem_with(on_points({{points, points, points, points}}));
    const auto before = static_cast<double>(device().free_bytes());
    const auto [state, propagator] = Stepper(backend, problem);
    state->fill(1);
    propagator->advance(1, 1, Landing::whole_step);
    const double used = before - static_cast<double>(device().free_bytes());
    CHECK(used <= estimate(problem) + (32 << 20));  // For kernels, and the allocator's pages.
    CHECK(estimate(problem) <= most_states * problem.grid.bytes(sizeof(Real)));
  };
  check_memory(fused_backend(device()), fused_bytes, 64, 1.1);
  for (const Index points : {64, 67, 100, 131}) {
    check_memory(cufft_backend(device()), cufft_bytes, points, 2.5);
  }
}

}  // namespace
}  // namespace wigner::testing
