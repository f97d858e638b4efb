#include "simulation/hardware.hpp"

#include "tests/support/cards.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace wigner::testing {
namespace {

constexpr double gibibyte = 1 << 30;
const GridIndex large{{128, 128, 128, 128}};

Resources with_gpu(double gibibytes, std::size_t shared_kibibytes = 227) {
  return {card_with(shared_kibibytes), gibibytes * gibibyte, 64 * gibibyte};
}

const Resources without_gpu{Refusal{"there is no GPU"}, 0, 64 * gibibyte};

TEST_CASE("auto takes the fastest propagator that can run, and says why") {
  const auto check = [](const Overrides& overrides, const Resources& resources,
                        PropagatorKind expected, std::string_view reason) {
    const Choice choice = choose_propagator(problem_with(overrides), std::nullopt, resources);
    CHECK(choice.kind == expected);
    check_contains(choice.why_not_faster, reason);
  };
  using enum PropagatorKind;
  check(on_points(large), with_gpu(2.2), fused, "");
  check(on_points({{16, 250, 54, 256}}), with_gpu(80), fused, "");
  check(on_points({{224, 64, 224, 64}}), with_gpu(80), cufft,
        "224 points on x, p_x (it would take 216 or 240)");
  check(on_points({{8, 45, 64, 300}}), with_gpu(80), cufft,
        "8 points on x (it would take 16), nor 45 points on y (it would take 40 or 48), nor 300 "
        "points on p_y (it would take 256 or 320)");
  check(on_points(large, {"hamiltonian.kinetic=p_x*p_y"}), with_gpu(80), fused, "");
  check(on_points(large, {"compute.precision=single"}), with_gpu(1.2), fused, "");
  check(on_points(large, {"environment.absorption=(x*y)^2"}), with_gpu(2.2), fused, "");
  check(on_points(large, {"environment.absorption=exp(x*y)"}), with_gpu(3.3), fused, "");
  check(on_points(large, {"environment.absorption=exp(x*y)"}), with_gpu(3), cpu, "fused needs 3.1");
  check({"grid={ x = { min = 0, max = 1, points = 64 }, p_x = { min = 0, max = 1, points = 64 } }",
         "initial.sigma={ x = 1 }"},
        with_gpu(80), fused, "");
  check(on_points(large), with_gpu(80, 48), fused, "");
  check(on_points(large), with_gpu(80, 1), cufft, "shared memory");
  check(on_points(large), with_gpu(1), cpu, "GPU memory");
  check(on_points(large), without_gpu, cpu, "there is no GPU");
}

TEST_CASE("a propagator that is asked for is never switched") {
  const auto refusal = [](const GridIndex& points, PropagatorKind kind,
                          const Resources& resources) {
    return message_of<KeyError>(
        [&] { choose_propagator(problem_with(on_points(points)), kind, resources); });
  };
  check_contains(refusal({{56, 48, 48, 48}}, PropagatorKind::fused, with_gpu(80)),
                 "56 points on x");
  check_contains(refusal(large, PropagatorKind::cufft, without_gpu), "there is no GPU");
  check_contains(refusal(large, PropagatorKind::fused, with_gpu(1)),
                 "needs 2.08 GiB of GPU memory and 1 GiB is free");
}

TEST_CASE("the memory for building the initial state counts") {
  const auto choice_for = [](const char* initial) {
    const Overrides overrides = on_points(large, {initial});
    return choose_propagator(problem_with(overrides), std::nullopt, with_gpu(4),
                             spare_memory_for_initial_state(description_with(overrides)));
  };
  CHECK(choice_for("initial={ type = 'wigner', w = 'x' }").kind == PropagatorKind::fused);
  for (const char* initial :
       {"initial={ type = 'ground' }",
        "initial=[{ type = 'wigner', w = 'x' }, { type = 'wigner', w = 'y' }]"}) {
    check_contains(choice_for(initial).why_not_faster, "fused needs 4.1 GiB of GPU memory");
  }
}

TEST_CASE("the largest grid that a config can name is refused for its memory") {
  const Problem problem =
      problem_with(on_points({{32768, 32768, 32768, 32768}}, {"hamiltonian.potential=x*y"}));
  check_contains(message_of<KeyError>([&] { choose_propagator(problem, {}, with_gpu(80)); }),
                 "cpu needs 16 EiB of main memory and 64 GiB is free");
}

TEST_CASE("the edges are summed at a stride, unless a pulse could pass between two sums") {
  const auto stride_for = [](const std::string& potential) {
    const Problem problem =
        problem_with({"time={end=100,step=0.001}", "hamiltonian.potential=" + potential});
    return problem.probes.steps_between_full_records;
  };
  CHECK(stride_for("x^2/2") == 8);
  CHECK(stride_for("x^2/2 + x*y*cos(3*t) + y*exp(-((t - 50)/0.01)^2)") == 8);
  CHECK(stride_for("x^2/2 + 1e4*x*(t > 30.0001 && t < 30.002)") == 1);
}

}  // namespace
}  // namespace wigner::testing
