#include "support/reuse_cache.hpp"

#include "tests/support/catch.hpp"

namespace wigner::testing {
namespace {

TEST_CASE("a cache lends a thing again only once it is idle, and forgets the oldest") {
  ReuseCache<int> cache(2);
  int made = 0;
  const auto acquire = [&](const char* key) {
    return cache.acquire(key, [&] { return std::make_shared<int>(++made); });
  };
  const std::shared_ptr<int> held = acquire("a");
  for (const auto& [key, expected] :
       {std::pair{"a", 2}, {"b", 3}, {"a", 2}, {"c", 4}, {"d", 5}, {"a", 2}, {"b", 6}}) {
    CHECK(*acquire(key) == expected);
  }
  CHECK(*held == 1);
  CHECK(cache.has("d"));
  CHECK_FALSE(cache.has("c"));
}

}  // namespace
}  // namespace wigner::testing
