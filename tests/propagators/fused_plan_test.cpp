// What `plan_fused` makes of a problem and a card.

#include "propagators/fused/pass_source.hpp"
#include "propagators/fused/passes.hpp"
#include "tests/propagators/harness.hpp"
#include "tests/support/cards.hpp"
#include "tests/support/catch.hpp"

namespace wigner::testing {
namespace {

FusedPlan plan_on(const gpu::DeviceInfo& card, const Overrides& overrides) {
  return std::get<FusedPlan>(plan_fused(problem_with(overrides), card));
}

TEST_CASE("fused takes just the lengths that the manual lists") {
  const Grid grid = description_with({}).grid;
  for (Index length = 1; length <= 2100; ++length) {
    CAPTURE(length);
    CHECK(
        fused::is_fast_length(length, grid) ==
        (std::ranges::count(fast_lengths, length) + std::ranges::count(long_lengths, length) == 1));
  }
}

TEST_CASE("roots of unity in single precision are floats, and nearer to the size 1 than rounding") {
  constexpr Index order = 256;
  double total_error = 0;
  for (Index k = 0; k < order; ++k) {
    const std::complex<double> root = fused::root_of_unity(k, order, Precision::float32);
    const volatile auto re = static_cast<float>(root.real());
    const volatile auto im = static_cast<float>(root.imag());
    CHECK(root == std::complex<double>(re, im));
    CHECK(std::abs(root - fused::root_of_unity(k, order, Precision::float64)) < 3e-6);
    total_error += std::abs(std::norm(root) - 1);
  }
  CHECK(total_error / order < 1e-8);  // Plain rounding leaves 2.5e-8.
}

TEST_CASE("every plan keeps to the limits of its card") {
  gpu::DeviceInfo card = card_with(GENERATE(48, 99, 227));
  card.most_blocks_in_a_cluster = GENERATE(1, 8);
  const Overrides physics =
      GENERATE(field_with_bath(), relativistic_physics(), in_single(open_physics()));
  std::vector<Index> lengths(fast_lengths.begin(), fast_lengths.end());
  if (card.shared_bytes_per_block > 64 << 10)
    lengths.insert(lengths.end(), long_lengths.begin(), long_lengths.end());
  for (const Index length : lengths) {
    CAPTURE(card.shared_bytes_per_block, length, physics);
    FusedPlan plan = plan_on(card, on_points({{length, length, length, length}}, physics));
    for (const auto& part : plan.body) {
      if (const auto* const pass = std::get_if<fused::Pass>(&part)) plan.kick.push_back(*pass);
    }
    CHECK(std::ranges::all_of(plan.kick, [&](const fused::Pass& pass) {
      return pass.launch.shared_bytes <= card.shared_bytes_per_block &&
             pass.launch.threads <= 1024 &&
             pass.launch.blocks_in_a_cluster <= card.most_blocks_in_a_cluster;
    }));
  }
}

TEST_CASE("friction and a field add no pass under a tolerance") {
  const auto passes_with = [](const std::string& term, int order) {
    const FusedPlan plan = plan_on(
        card_with(227), on_points({{128, 128, 128, 128}}, {term, "accuracy.tolerance=1e-3",
                                                           "time.order=" + std::to_string(order)}));
    return plan.body.size() + plan.kick.size();
  };
  const int order = GENERATE(2, 4);
  const std::size_t plain = passes_with("time.end=1", order);
  CHECK(passes_with("environment={ friction = 0.1, temperature = 1 }", order) == plain);
  CHECK(passes_with("hamiltonian.magnetic_field=0.5", order) == plain);
}

TEST_CASE("a kick takes no sines where its factor separates") {
  const auto separates = [](const Overrides& physics) {
    const FusedPlan plan = plan_on(card_with(227), on_points({{16, 16, 16, 16}}, physics));
    return plan.kick.at(0).source.generated.find("factor_separates = true") != std::string::npos;
  };
  CHECK(separates(classical_physics()));
  CHECK(separates({"hamiltonian.dynamics=classical", "mean_field.contact=1"}));
  CHECK(separates({"hamiltonian.potential=x^4 + cos(y)"}));
  CHECK_FALSE(separates({"hamiltonian.potential=cos(x*y)"}));
}

TEST_CASE("a kick leaves the far padding of a mean field out of its table") {
  const Overrides overrides = on_points({{18, 72, 16, 16}}, with_a_short_reach());
  const FieldGrid field(description_with(overrides).grid, 0.3);
  const FusedPlan plan = plan_on(card_with(227), overrides);
  constexpr std::size_t bytes_of_a_column = sizeof(double) * 2 * 18 * 8;
  const auto columns = static_cast<Index>(plan.kick.at(0).phases.bytes / bytes_of_a_column);
  CHECK(columns > 72 * FieldGrid::plane_refinement);
  CHECK(columns < field.fine[1] * 2 / 3);
}

TEST_CASE("one degree of freedom has radices for every length") {
  const Grid grid = description_with(on_a_line(16, 16)).grid;
  for (Index length = 1; length <= most_points; ++length) {
    if (!fused::is_fast_length(length, grid)) continue;
    const fused::Radices radices = fused::radices_of(length);
    CHECK(radices[0] * radices[1] * radices[2] * radices[3] == length);
  }
}

TEST_CASE("a plane takes one block, a cluster or three passes") {
  gpu::DeviceInfo card = card_with(227);
  const auto kick_at = [&](Index length) {
    return plan_on(card, on_points({{16, 16, length, length}})).kick;
  };
  CHECK(kick_at(160).at(0).launch.blocks_in_a_cluster == 1);
  CHECK(kick_at(192).at(0).launch.blocks_in_a_cluster == 2);
  CHECK(kick_at(256).size() == 1);
  card.most_blocks_in_a_cluster = 1;
  CHECK(kick_at(192).size() == 3);
}

TEST_CASE("a sum of products f(x, y) g(p_x, p_y) takes no pass of its own") {
  const auto is_free = [](const std::string& weight) {
    return plan_on(card_with(227),
                   on_points({{16, 16, 16, 16}}, {"observables.custom.a=" + weight}))
        .records_in_kick;
  };
  CHECK(is_free("p_x*p_y"));
  CHECK(is_free("heaviside(x - t)*hypot(p_x, p_y) + y"));
  CHECK(is_free("(x*p_y - y*p_x)^2"));
  CHECK(is_free("(x - t*p_x)^4"));
  CHECK_FALSE(is_free("heaviside(x*p_x)"));
  CHECK_FALSE(is_free("((x + 1e6) - (p_x + 1e6))^2"));
  CHECK_FALSE(is_free("(x == 1)*(y == -3)*(t > 0.9)*((x + 1e7) - (p_x + 1e7))^2 + x"));
}

}  // namespace
}  // namespace wigner::testing
