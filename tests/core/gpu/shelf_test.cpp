#include "core/gpu/shelf.hpp"

#include "tests/support/catch.hpp"

namespace wigner::testing {
namespace {

TEST_CASE("a shelf lends a thing again only once it is idle, and forgets the oldest") {
  gpu::Shelf<int> shelf(2);
  int made = 0;
  const auto lend = [&](const char* key) {
    return shelf.lend(key, [&] { return std::make_shared<int>(++made); });
  };
  const std::shared_ptr<int> held = lend("a");
  for (const auto& [key, expected] :
       {std::pair{"a", 2}, {"b", 3}, {"a", 2}, {"c", 4}, {"d", 5}, {"a", 2}, {"b", 6}}) {
    CHECK(*lend(key) == expected);
  }
  CHECK(*held == 1);
  CHECK(shelf.has("d"));
  CHECK_FALSE(shelf.has("c"));
}

}  // namespace
}  // namespace wigner::testing
