#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "initial/initial_state.hpp"
#include "input/config.hpp"
#include "propagators/propagator.hpp"

namespace wigner::testing {

using Overrides = std::vector<std::string>;

/// A small valid config, which tests vary by overrides.
extern const char* const base_config;

Description description_with(const Overrides& overrides);

/// With the built-in probes, followed by any custom ones and those of the edges.
Problem problem_with(const Overrides& overrides);

/// The overrides that set the points of the four axes, followed by `others`.
Overrides on_points(const GridIndex& points, const Overrides& others = {});

/// An expression of x, y, p_x, p_y, t and i, in which any other name is a parameter of value 2.
Expression expression_of(std::string_view text);

/// For building a state whose warnings do not matter.
Listener silent_listener();

/// A directory that is removed again.
class ScratchDirectory {
 public:
  ScratchDirectory();
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

inline std::array<double, all_axes.size()> values_of(const PerAxis<Expression>& constants) {
  std::array<double, all_axes.size()> values{};
  std::ranges::transform(constants.values, values.begin(), &Expression::value);
  return values;
}

}  // namespace wigner::testing
