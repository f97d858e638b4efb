#include "core/expression/evaluator.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace wigner::testing {
namespace {

/// x and y are the integers from 0 on. One thread takes 16 points of each, and all share 512.
Grid integer_plane(Index points) {
  Grid grid;
  grid[Axis::x] = grid[Axis::y] = {0, static_cast<double>(points), points};
  return grid;
}

TEST_CASE("a table has every value in its place, on one thread and on many") {
  const Index points = GENERATE(16, 512);
  std::vector<double> expected;
  for (Index x = 0; x < points; ++x) {
    for (Index y = 0; y < points; ++y) expected.push_back(static_cast<double>(1000 * x + y));
  }
  CHECK(tabulate(expression_of("1000*x + y"), integer_plane(points), position_axes) == expected);
}

TEST_CASE("the first point that is not finite is found, on one thread and on many") {
  const Grid grid = integer_plane(GENERATE(16, 512));
  const GridIndex first =
      find_non_finite(expression_of("log(x < 7 ? 1 : 2.5 - y)"), grid, 0).value_or(GridIndex{});
  CHECK(first[Axis::x] == 7);
  CHECK(first[Axis::y] == 3);
  CHECK(!find_non_finite(expression_of("1/(x - y + 0.5)"), grid, 0));
}

}  // namespace
}  // namespace wigner::testing
