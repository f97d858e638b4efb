// The GPU propagators on a real GPU.

#include "propagators/fused/passes.hpp"
#include "tests/propagators/harness.hpp"
#include "tests/support/cards.hpp"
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
  check_against_cpu(fused_backend(device()), on_points({{16, 18, 128, 128}}, static_physics()));
  check_against_cpu(fused_backend(device()), on_points({{50, 16, 30, 54}}, driven_physics()));
  check_against_cpu(fused_backend(device()), on_points({{18, 96, 16, 20}}, general_averages()));
  check_against_cpu(fused_backend(device()), on_points({{20, 30, 18, 18}}, relativistic_physics()));
  check_cooling_against_cpu(fused_backend(device()), {{18, 16, 16, 20}});
}

TEST_CASE("both take jumps, a mixed H, tables and a mean field", "[.gpu][sanitize]") {
  const Backend backend = GENERATE(true, false) ? fused_backend(device()) : cufft_backend(device());
  const ScratchDirectory scratch;
  check_against_cpu(backend, on_points({{16, 18, 20, 24}}, lossy_modes()));
  check_against_cpu(backend, on_points({{16, 16, 18, 16}}, with_tables(scratch.path())));
  check_against_cpu(backend, on_a_line(20, 36, in_a_mean_field()));
  check_against_cpu(backend, on_points({{16, 16, 128, 128}}, lossy_modes()));
  check_against_cpu(backend, on_points({{16, 16, 200, 160}}, in_single(lossy_modes())));
  check_against_cpu(backend, on_points({{18, 16, 20, 16}}, turning_modes()));
  check_against_cpu(backend, on_points({{18, 16, 20, 16}}, in_a_mean_field()));
  check_against_cpu(backend, on_points({{18, 16, 20, 16}}, in_a_plasma()));
}

TEST_CASE("both take a mean field of any size", "[.gpu][sanitize]") {
  const Backend backend = GENERATE(true, false) ? fused_backend(device()) : cufft_backend(device());
  check_against_cpu(backend, on_points({{128, 16, 16, 16}}, in_a_mean_field()));  // By cuFFT.
  check_against_cpu(backend, on_points({{256, 18, 16, 16}}, in_a_plasma()));
  check_against_cpu(backend, on_points({{18, 256, 16, 16}}, in_a_plasma()));
  check_against_cpu(backend, on_points({{18, 90, 16, 20}}, with_a_short_reach()));
}

TEST_CASE("fused looks a mean field up in large planes", "[.gpu][sanitize]") {
  const Backend backend = fused_backend(device());
  check_against_cpu(backend, on_points({{18, 30, 96, 128}}, in_a_mean_field()));
  check_against_cpu(backend, on_points({{16, 18, 200, 160}}, in_single(in_a_mean_field())));
}

TEST_CASE("fused takes planes that shared memory cannot hold", "[.gpu][sanitize]") {
  const auto small = with_shared_memory(device(), 8, GENERATE(Clusters::none, Clusters::as_it_has));
  check_against_cpu(fused_backend(*small), on_points({{16, 16, 36, 40}}, relativistic_physics()));
  check_against_cpu(fused_backend(*small), on_points({{16, 16, 40, 30}}, open_physics()));
}

TEST_CASE("fused works on a card with little shared memory", "[.gpu]") {
  const auto small =
      with_shared_memory(device(), GENERATE(48, 99), GENERATE(Clusters::none, Clusters::as_it_has));
  check_against_cpu(fused_backend(*small), on_points({{16, 16, 128, 128}}, field_with_bath()));
  check_against_cpu(fused_backend(*small), on_points({{256, 16, 16, 256}}, relativistic_physics()));
  check_against_cpu(fused_backend(*small), on_points({{16, 250, 250, 16}}, static_physics()));
}

/// Gives each length in turn to x and p_y, or to y and p_x.
void check_every_length(const Overrides& physics, bool on_y_and_p_x) {
  const Index length = GENERATE(from_range(fast_lengths));
  const GridIndex points =
      on_y_and_p_x ? GridIndex{{18, length, length, 16}} : GridIndex{{length, 16, 18, length}};
  check_against_cpu(fused_backend(device()), on_points(points, physics));
}

// Each is a case of its own, so that they can run side by side.
TEST_CASE("fused takes every length on x and p_y", "[.gpu][lengths]") {
  check_every_length(static_physics(), false);
}
TEST_CASE("fused takes every length on y and p_x", "[.gpu][lengths]") {
  check_every_length(static_physics(), true);
}
TEST_CASE("so it does in single precision on x and p_y", "[.gpu][lengths]") {
  check_every_length(in_single(static_physics()), false);
}
TEST_CASE("so it does in single precision on y and p_x", "[.gpu][lengths]") {
  check_every_length(in_single(static_physics()), true);
}
TEST_CASE("so it does with a coupled K on x and p_y", "[.gpu][lengths]") {
  check_every_length(relativistic_physics(), false);
}
TEST_CASE("so it does with a coupled K on y and p_x", "[.gpu][lengths]") {
  check_every_length(relativistic_physics(), true);
}

TEST_CASE("so it does on both momenta, with a field, a bath and absorption", "[.gpu][lengths]") {
  const Index length = GENERATE(from_range(fast_lengths));
  Overrides physics = field_with_bath();
  physics.insert(physics.end(),
                 {"environment.friction=0.3", "environment.absorption=1 + tanh(x*y)"});
  check_against_cpu(fused_backend(device()), on_points({{16, 16, length, length}}, physics));
}

TEST_CASE("so it does on both momenta in single precision", "[.gpu][lengths]") {
  const Index length = GENERATE(from_range(fast_lengths));
  check_against_cpu(fused_backend(device()),
                    on_points({{16, 16, length, length}}, in_single(static_physics())));
}

TEST_CASE("so it does with friction in the kick", "[.gpu][lengths]") {
  const Index length = GENERATE(from_range(fast_lengths));
  const Index other = length % 3 == 0 ? 20 : length;
  check_against_cpu(fused_backend(device()),
                    on_points({{16, 16, length, other}}, merged_friction()));
}

TEST_CASE("so it does with a field in the kick", "[.gpu][lengths]") {
  const Index length = GENERATE(from_range(fast_lengths));
  const GridIndex points =
      length % 3 == 0 ? GridIndex{{length, 16, 20, length}} : GridIndex{{16, 18, length, length}};
  check_against_cpu(fused_backend(device()), on_points(points, merged_field()));
}

TEST_CASE("so it does with long axes", "[.gpu][lengths]") {
  const Index length = GENERATE(from_range(long_lengths));
  check_against_cpu(
      fused_backend(device()),
      on_points({{length, 16, 18, length / 2 % 64 == 0 ? length / 2 : 20}}, static_physics()));
  check_against_cpu(fused_backend(device()),
                    on_points({{16, length, 16, 18}}, in_single(field_with_bath())));
}

TEST_CASE("so it does with long axes and a coupled K", "[.gpu][lengths]") {
  const Index length = GENERATE(from_range(long_lengths));
  check_against_cpu(fused_backend(device()),
                    on_points({{length, 16, 16, 16}}, relativistic_physics()));
  check_against_cpu(fused_backend(device()),
                    on_points({{18, length, 16, 16}}, relativistic_physics()));
}

TEST_CASE("so it does with long momentum axes", "[.gpu][lengths]") {
  const Index length = GENERATE(from_range(long_lengths));
  check_against_cpu(fused_backend(device()),
                    on_points({{16, 16, length, length}}, static_physics()));
  check_against_cpu(fused_backend(device()), on_points({{16, 16, 18, length}}, merged_friction()));
}

TEST_CASE("fused takes a factor that separates, however it holds a plane", "[.gpu]") {
  const Index length = GENERATE(54, 128, 200, 512);
  for (const Overrides& physics : {classical_physics(), in_single(classical_physics())})
    check_against_cpu(fused_backend(device()), on_points({{16, 16, length, length}}, physics));
}

TEST_CASE("fused sums the density in its drifts", "[.gpu]") {
  check_against_cpu(fused_backend(device()), on_points({{64, 60, 36, 32}}, in_a_plasma()));
  const Overrides field{"mean_field={ contact = 1, pair = 'exp(-x^2 - y^2)' }"};
  check_against_cpu(fused_backend(device()), on_points({{50, 54, 48, 50}}, field));
  check_against_cpu(fused_backend(device()), on_points({{160, 20, 36, 50}}, in_single(field)));
}

TEST_CASE("so it does with one degree of freedom", "[.gpu][lengths]") {
  const Index length = GENERATE(16, 18, 20, 54, 90, 128, 162, 250, 256, 384, 486, 512, 750, 1250,
                                1458, 2048, 4374, 6250, 8192);
  check_against_cpu(fused_backend(device()), on_a_line(length, 60, static_line()));
  check_against_cpu(fused_backend(device()),
                    on_a_line(40, length, length <= 2048 ? Overrides{} : static_line()));
}

TEST_CASE("fused agrees with cpu on one degree of freedom", "[.gpu][sanitize]") {
  const auto card = with_shared_memory(device(), 99, GENERATE(Clusters::none, Clusters::as_it_has));
  check_against_cpu(fused_backend(*card), on_a_line(50, 36));
  check_against_cpu(fused_backend(*card), on_a_line(128, 162, in_single(forward_line())));
  check_against_cpu(fused_backend(*card), on_a_line(1024, 600, static_line()));
}

TEST_CASE("the GPU in single precision agrees with cpu in double", "[.gpu]") {
  const Backend backend = either_backend();
  for (const Overrides& physics :
       {steep_physics(), relativistic_physics(), general_averages(), open_physics(),
        field_with_bath(), classical_physics(), merged_friction(), merged_field()}) {
    check_against_cpu(backend, on_points({{18, 32, 24, 20}}, in_single(physics)));
  }
  for (const Overrides& state : {mixed_state(), thermal_state()}) {
    check_initial_state_against_cpu(backend, on_points({{32, 32, 32, 32}}, in_single(state)));
  }
}

TEST_CASE("the GPU agrees with cpu on every term", "[.gpu][sanitize]") {
  for (const Overrides& physics :
       {open_physics(), field_with_bath(), classical_physics(), fourth_order(), open_fourth_order(),
        merged_friction(), merged_field()}) {
    check_against_cpu(cufft_backend(device()), on_points({{9, 12, 18, 17}}, physics));
    check_against_cpu(fused_backend(device()), on_points({{16, 18, 24, 32}}, physics));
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
  Overrides overrides =
      GENERATE(on_points({{32, 32, 32, 32}}, driven_physics()), on_a_line(64, 48));
  overrides.emplace_back("time.step=1/1100");
  const Problem problem = problem_with(overrides);
  const Backend backend = either_backend();
  const auto run = [&](Step batch) {
    const auto [state, propagator] = Stepper(backend, problem);
    state->write(0, white_noise(problem.grid));
    std::vector<std::vector<double>> integrals;
    for (Step last = batch; last <= 1100; last += batch) {
      const Stagger stagger = last == 1100 ? Stagger::whole_step : Stagger::half_kick_ahead;
      for (const Sums& sums : propagator->advance(last, 1, stagger)) {
        integrals.push_back(sums.integrals);
      }
    }
    CHECK(integrals.size() == 1100);
    return std::pair{integrals, cells_of(*state)};
  };
  CHECK((run(1100) == run(11)));
}

TEST_CASE("a GPU that is out of memory says so, and works on", "[.gpu]") {
  const auto too_much = [] { return device().allocate(2 * device().info().total_bytes); };
  check_contains(message_of<RunError>(too_much), "the GPU is out of memory");
  const std::vector<double> values{1, 2};
  CHECK(gpu::download(device(), gpu::Buffer<double>(device(), values).data(), 2) == values);
}

TEST_CASE("the estimates of device memory hold, and are small", "[.gpu]") {
  const auto check_memory = [](const Backend& backend, auto estimate, Index points,
                               double most_states) {
    CAPTURE(points);
    const Problem problem = problem_with(on_points({{points, points, points, points}}));
    const auto before = static_cast<double>(device().free_bytes());
    const auto [state, propagator] = Stepper(backend, problem);
    state->fill(1);
    propagator->advance(1, 1, Stagger::whole_step);
    const double used = before - static_cast<double>(device().free_bytes());
    CHECK(used <= estimate(problem) + (32 << 20));  // For kernels, and the allocator's pages.
    CHECK(estimate(problem) <= most_states * problem.state_bytes());
  };
  const auto of_fused = [](const Problem& problem) {
    return fused_bytes(problem, std::get<FusedPlan>(plan_fused(problem, device().info())));
  };
  for (const Index points : {64, 180}) check_memory(fused_backend(device()), of_fused, points, 1.1);
  for (const Index points : {64, 67, 100, 131}) {
    check_memory(cufft_backend(device()), cufft_bytes, points, 2.5);
  }
}

}  // namespace
}  // namespace wigner::testing
