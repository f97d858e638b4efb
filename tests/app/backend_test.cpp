#include "app/backend.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace wigner::testing {
namespace {

constexpr double gibibyte = 1 << 30;
const GridIndex large{{128, 128, 128, 128}};

Resources with_gpu(double gibibytes, std::size_t shared_kibibytes = 227) {
  return {gpu::DeviceInfo{"card", 90, 0, shared_kibibytes * 1024}, gibibytes * gibibyte,
          64 * gibibyte};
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
  check(on_points({{64, 48, 64, 64}}), with_gpu(80), cufft, "y has 48");
  check(on_points(large, {"hamiltonian.kinetic=p_x*p_y"}), with_gpu(80), cufft, "kinetic energy");
  check({"grid={ x = { min = 0, max = 1, points = 64 }, p_x = { min = 0, max = 1, points = 64 } }",
         "initial.sigma={ x = 1 }"},
        with_gpu(80), cufft, "two degrees of freedom");
  check(on_points(large), with_gpu(80, 99), cufft, "shared memory");
  check(on_points(large), with_gpu(1), cpu, "GPU memory");
  check(on_points(large), without_gpu, cpu, "there is no GPU");
}

TEST_CASE("a propagator that is asked for is never switched") {
  const auto refusal = [](const GridIndex& points, PropagatorKind kind,
                          const Resources& resources) {
    return message_of<KeyError>(
        [&] { choose_propagator(problem_with(on_points(points)), kind, resources); });
  };
  check_contains(refusal({{48, 48, 48, 48}}, PropagatorKind::fused, with_gpu(80)), "x has 48");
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
    check_contains(choice_for(initial).why_not_faster, "fused needs 4.08 GiB of GPU memory");
  }
}

TEST_CASE("the largest grid that a config can name is refused for its memory") {
  const Problem problem =
      problem_with(on_points({{32768, 32768, 32768, 32768}}, {"hamiltonian.potential=x*y"}));
  check_contains(message_of<KeyError>([&] { choose_propagator(problem, {}, with_gpu(80)); }),
                 "cpu needs 16 EiB of main memory and 64 GiB is free");
}

}  // namespace
}  // namespace wigner::testing
