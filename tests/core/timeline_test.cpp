#include "core/timeline.hpp"

#include <vector>

#include "tests/support/catch.hpp"

namespace wigner::testing {
namespace {

TEST_CASE("the steps cover the time and end on it exactly") {
  const auto [end, step, steps] = GENERATE(table<double, double, Step>(
      {{0.3, 0.1, 3}, {0.07, 0.01, 7}, {1, 0.3, 4}, {1, 5, 1}, {1 + 1e-6, 0.1, 11}}));
  const Timeline timeline = Timeline::covering(end, step);
  CHECK(timeline.steps == steps);
  CHECK(timeline.time(0) == 0);
  CHECK(timeline.time(steps) == end);
}

TEST_CASE("the times are the decimals that one would type") {
  const Timeline timeline = Timeline::covering(GENERATE(0.7, 3.3, 12.57), 0.01);
  for (Step step = 0; step <= timeline.steps; ++step) {
    REQUIRE(timeline.time(step) == static_cast<double>(step) / 100);
  }
}

TEST_CASE("so they are from any start") {
  const int first = GENERATE(-400, -7, 13, 100'050);
  const Timeline timeline = Timeline::covering((first + 530) / 100.0, 0.01, first / 100.0);
  REQUIRE(timeline.last_equal_step() == 530);
  for (Step step = 0; step <= timeline.steps; ++step) {
    REQUIRE(timeline.time(step) == static_cast<double>(first + step) / 100);
  }
  CHECK(timeline.next_multiple(0.5, 0) == 50);
}

TEST_CASE("frames fall on the step nearest each multiple, and on the end") {
  const auto frames = [](double interval) {
    const Timeline timeline{.end = 1, .steps = 10};
    std::vector<Step> steps{0};
    while (steps.back() < 10) steps.push_back(timeline.next_multiple(interval, steps.back()));
    return steps;
  };
  CHECK(frames(0.3) == std::vector<Step>{0, 3, 6, 9, 10});
  CHECK(frames(0.24) == std::vector<Step>{0, 2, 5, 7, 10});
  CHECK(frames(1e300) == std::vector<Step>{0, 10});
  CHECK(frames(1e-300).size() == 11);
}

TEST_CASE("a run with another end keeps its step, and may take one shorter one") {
  const Timeline stored = Timeline::covering(1, 0.1);
  CHECK(stored.last_equal_step() == 10);
  CHECK(stored.continued(10, 2.3).last_equal_step() == 23);

  const Timeline longer = stored.continued(10, 1.25);
  CHECK(longer.steps == 13);
  CHECK(longer.last_equal_step() == 12);
  CHECK(longer.time(12) == 1.2);
  check_near(longer.last_step_alone().step_size, 0.05, 1e-15);

  CHECK(longer.continued(12, 2).time(13) == 1.3);
  const Timeline shifted = longer.continued(13, 2);
  CHECK(shifted.steps == 21);
  CHECK(shifted.time(14) == 1.35);
  CHECK(shifted.time(shifted.next_multiple(0.52, 13)) == 1.55);
}

TEST_CASE("equal steps have no shorter last one, whatever they round to") {
  for (Step steps = 1; steps < most_steps; steps += 1 + steps / 7) {
    for (const double end : {0.07, 6.283185307179586, 4.1e-15}) {
      REQUIRE(Timeline{end, steps}.last_equal_step() == steps);
    }
  }
}

}  // namespace
}  // namespace wigner::testing
