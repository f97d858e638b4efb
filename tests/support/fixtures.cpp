#include "tests/support/fixtures.hpp"

#include <fmt/format.h>

#include <random>

#include "core/expression/parser.hpp"
#include "observables/series.hpp"
#include "simulation/setup.hpp"

namespace wigner::testing {

const char* const base_config = R"([grid]
x = { min = -4, max = 4, points = 8 }
y = { min = -3, max = 4.5, points = 8 }
p_x = { min = -5, max = 4, points = 8 }
p_y = { min = -4, max = 6, points = 8 }

[initial]
type = "gaussian"
sigma = { x = 1, y = 1 }

[time]
end = 1
step = 0.05
)";

Description description_with(const Overrides& overrides) {
  const std::string text = base_config + std::string("[accuracy]\ntolerance = 'off'\n");
  return config::parse_config(text, "run.toml", overrides).description;
}

Problem problem_with(const Overrides& overrides) {
  const Description description = description_with(overrides);
  return problem_of(description);
}

Overrides on_points(const GridIndex& points, const Overrides& others) {
  Overrides overrides;
  for (const Axis axis : all_axes) {
    overrides.push_back(fmt::format("grid.{}.points={}", name_of(axis), points[axis]));
  }
  overrides.insert(overrides.end(), others.begin(), others.end());
  return overrides;
}

Expression expression_of(std::string_view text) {
  return parse_expression(text, [](const Token& name) -> Expression {
    for (const Axis axis : all_axes) {
      if (name.text == name_of(axis)) return coordinate(axis);
    }
    if (name.text == "i") return Variable::imaginary_unit;
    return name.text == "t" ? Expression(Variable::time) : Expression::parameter(name.text, 2);
  });
}

Listener silent_listener() {
  return {[](const Finding& /*warning*/) {}, [](double /*done*/, const std::string& /*status*/) {}};
}

ScratchDirectory::ScratchDirectory()
    : path_(std::filesystem::temp_directory_path() /
            fmt::format("wigner_test_{:08x}", std::random_device{}())) {
  std::filesystem::create_directory(path_);
}

ScratchDirectory::~ScratchDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace wigner::testing
