#include "core/grid.hpp"

#include <numbers>

#include "tests/support/catch.hpp"

namespace wigner::testing {
namespace {

TEST_CASE("an axis leaves out its maximum") {
  CHECK(AxisGrid{-1, 1, 4}.coordinates() == std::vector{-1.0, -0.5, 0.0, 0.5});
}

TEST_CASE("a point that is meant to be 0 is exactly 0") {
  CHECK(AxisGrid{-7.3, 7.3, 46}.coordinates()[23] == 0);
  CHECK(AxisGrid{-0.3, 0.7, 10}.coordinates()[3] == 0);
  CHECK(AxisGrid{-1e-30, 2e-30, 9}.coordinates()[3] == 0);
}

TEST_CASE("the points are the decimals that one would type") {
  const std::vector<double> points = AxisGrid{-3.3, 3.1, 64}.coordinates();
  for (int j = 0; j < 64; ++j) CHECK(points[j] == (j - 33) / 10.0);
}

TEST_CASE("the Nyquist mode has the wave number 0 and keeps its size") {
  const double turn = 2 * std::numbers::pi;
  CHECK(AxisGrid{0, turn, 4}.wave_numbers() == std::vector{0.0, 1.0, 0.0, -1.0});
  CHECK(AxisGrid{0, turn, 4}.nyquist_waves() == std::vector{0.0, 0.0, 2.0, 0.0});
  CHECK(AxisGrid{0, turn, 5}.wave_numbers() == std::vector{0.0, 1.0, 2.0, -2.0, -1.0});
}

}  // namespace
}  // namespace wigner::testing
