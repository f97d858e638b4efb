// How a grid is split among processes, and what a step then exchanges.

#include "propagators/slabs/slab_plan.hpp"

#include "core/expression/evaluator.hpp"
#include "simulation/hardware.hpp"
#include "tests/propagators/harness.hpp"
#include "tests/support/catch.hpp"

namespace wigner::testing {
namespace {

Choice on_cards(int processes, Index points, const Overrides& physics) {
  Resources cards = gpu_node();
  cards.processes = processes;
  return choose_propagator(problem_with(on_points({{points, points, points, points}}, physics)),
                           PropagatorKind::fused, cards);
}

TEST_CASE("the slabs of any count of processes have each point of the grid once") {
  const Grid grid = description_with(on_points({{23, 30, 50, 8}})).grid;
  const int count = GENERATE(1, 2, 3, 7, 23);
  const Axis split = GENERATE(Axis::x, Axis::y, Axis::p_x);
  std::vector<double> points;
  for (int rank = 0; rank < count; ++rank) {
    const Grid slab = slabs::Partition{grid, Precision::float64, rank, count}.slab(split);
    CHECK(slab.cell_volume() == grid.cell_volume());
    const auto tables = variable_tables(slab);
    std::ranges::copy(tables[static_cast<int>(coordinate(split))], std::back_inserter(points));
  }
  std::ranges::sort(points);
  CHECK(points == grid[split].coordinates());
}

TEST_CASE("a step has one exchange if its drifts separate, and else two") {
  CHECK(on_cards(8, 384, static_physics()).sharing.exchanges == 1);
  CHECK(on_cards(8, 384, merged_friction()).sharing.exchanges == 1);
  CHECK(on_cards(8, 384, merged_field()).sharing.exchanges == 1);
  CHECK(on_cards(8, 384, lossy_modes()).sharing.exchanges == 2);
  CHECK(on_cards(8, 384, relativistic_physics()).sharing.exchanges == 2);
  CHECK(on_cards(8, 384, static_physics()).sharing.bytes_sent == std::pow(384, 4) * 7 / 8);
}

TEST_CASE("a process needs at most 1.3 times its share of the state") {
  const auto [processes, points] =
      GENERATE(std::pair{2, 320}, std::pair{7, 384}, std::pair{8, 512}, std::pair{128, 1024});
  const Overrides physics = GENERATE(static_physics(), relativistic_physics());
  CAPTURE(processes, points, physics);
  CHECK(on_cards(processes, points, physics).need.gpu_bytes <
        1.3 * 8 * std::pow(points, 4) / processes);
}

}  // namespace
}  // namespace wigner::testing
