#include "outputs/publishing_clock.hpp"

#include "tests/support/catch.hpp"

namespace wigner::testing {
namespace {

TEST_CASE("copies of a growing file take a small share of a long run, however fast it grows") {
  constexpr double disk_bytes_a_second = 2e8;
  constexpr int seconds = 100'000;
  const double bytes_a_second = GENERATE(1e2, 1e5, 2e6, 2e7);
  PublishingClock clock;
  double copying = 0;
  int copies = 0;
  for (int now = 1; now < seconds; ++now) {
    const double bytes = bytes_a_second * now;
    if (!clock.is_due(bytes, now)) continue;
    const double cost = 0.02 + bytes / disk_bytes_a_second;
    clock.note_queued();
    REQUIRE_FALSE(clock.is_due(bytes, now));
    clock.note_copied(bytes, now, now + cost);
    copying += cost;
    ++copies;
  }
  CHECK(copies > 0);
  CHECK(copying < 0.015 * seconds);
}

}  // namespace
}  // namespace wigner::testing
