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

}  // namespace
}  // namespace wigner::testing
