#include "simulation/simulation.hpp"

#include <cmath>

#include "core/shifts.hpp"
#include "tests/propagators/harness.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace wigner::testing {
namespace {

/// A coherent state at x = 2 in a trap of frequency 1, at fourth order.
Description trap(const Overrides& changes = {}) {
  Overrides all{
      "grid={ x = { min = -9, max = 9, points = 72 }, p_x = { min = -9, max = 9, points = 72 } }",
      "initial={ type = 'oscillator', omega = 1, center = { x = 2 } }",
      "hamiltonian.potential=x^2/2", "time.order=4", "compute.propagator=cpu"};
  all.insert(all.end(), changes.begin(), changes.end());
  return description_with(all);
}

struct Log final : Recorder {
  void on_finding(const Finding& finding) override { findings.push_back(finding); }
  bool wants_stop() override { return stops; }

  [[nodiscard]] double last(const Simulation& simulation, const char* name) const {
    return series.values[simulation.setup().series.position_of(name)].back();
  }

  std::vector<Finding> findings;
  bool stops = false;
};

TEST_CASE("a simulation advances to any later time, also past its end") {
  Log log;
  Simulation simulation(trap(), {&log});
  for (const double time : {0.0, 0.2, 0.2, 0.33, 0.34, 1.0, 2.717, 9.0}) {
    CHECK(simulation.advance(time) == Ending::finished);
    CHECK(log.series.times.back() == time);
    check_near(log.last(simulation, "mean_x"), 2 * std::cos(time), 1e-8);
  }
  CHECK(std::ranges::adjacent_find(log.series.times, std::greater_equal{}) ==
        log.series.times.end());
  CHECK(log.findings.empty());
  for (const double bad : {8.0, std::nan(""), 1e300})
    CHECK_THROWS_AS(simulation.advance(bad), InputError);
}

TEST_CASE("a clone goes on by itself, to the same bits") {
  Simulation first(trap({"compute.precision=" + GENERATE(as<std::string>{}, "double", "single")}));
  first.advance(0.5);
  Simulation second = first.clone();
  first.advance(1);
  CHECK(second.time() == 0.5);
  second.advance(1);
  CHECK(cells_of(first.state()) == cells_of(second.state()));
}

TEST_CASE("other physics takes over from the present state") {
  Log log;
  Simulation simulation(trap(), {&log});
  simulation.advance(0.7);
  simulation.set_model(trap({"hamiltonian.potential=0", "time.step=0.1"}));
  simulation.advance(1.2);
  check_near(log.last(simulation, "mean_x"), 2 * std::cos(0.7) - std::sin(0.7), 1e-8);
  CHECK(log.findings.empty());

  CHECK_THROWS_AS(simulation.set_model(trap({"hamiltonian.potential=1/x"})), KeyError);
  simulation.advance(1.3);
  check_near(log.last(simulation, "mean_p_x"), -2 * std::sin(0.7), 1e-8);
}

TEST_CASE("stages act on the present state") {
  Log log;
  Simulation simulation(trap(), {&log});
  const Grid& grid = simulation.description().grid;
  const Expression kick = shifted_difference(0.8 * Expression(Variable::x), grid, 1, position_axes);
  simulation.apply({Multiply{grid.momenta(), kick, 0}, Rescale{Axis::p_x, 0.5, 0.375}});
  simulation.advance(0);
  check_near(log.last(simulation, "mean_p_x"), -0.4, 1e-12);
  check_near(log.last(simulation, "mean_p_x2"), 0.5 + 0.16, 1e-12);
}

TEST_CASE("the remedy of a finding is a grid to move to") {
  Log log;
  Simulation simulation(
      trap({"hamiltonian.potential=0", "initial.center={ p_x = 2 }", "health.action=stop"}),
      {&log});
  const Simulation start = simulation.clone();
  REQUIRE(simulation.advance(1.5) == Ending::warned);
  const auto [axis, wider] = std::get<Widen>(log.findings.at(0).remedy);
  CHECK(axis == Axis::x);

  simulation = start.clone({&log});
  Grid grid = simulation.description().grid;
  grid[axis] = wider;
  simulation.regrid(grid);
  CHECK(simulation.advance(1.5) == Ending::finished);
  check_near(log.last(simulation, "mean_x"), 3, 1e-6);
}

TEST_CASE("a stop leaves the state at a whole step, with its row") {
  Log log;
  log.stops = true;
  Simulation simulation(trap({"output.projection_interval=1", "observables.every=7"}), {&log});
  CHECK(simulation.advance(1) == Ending::stopped);
  CHECK(!simulation.progress().is_half_kick_ahead);
  CHECK(log.series.times.back() == simulation.time());
  check_near(log.last(simulation, "mean_p_x"), -2 * std::sin(simulation.time()), 1e-8);
}

}  // namespace
}  // namespace wigner::testing
