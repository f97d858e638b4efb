#pragma once

// The runs that `converge` compares a config with.

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/description.hpp"

namespace wigner::converge {

/// Where an error comes from.
enum class Source : std::uint8_t { step, points, box };

inline constexpr std::array all_sources{Source::step, Source::points, Source::box};

constexpr std::string_view name_of(Source source) {
  return std::array{"step", "points", "box"}[static_cast<std::size_t>(source)];
}

struct Variation {
  std::string label;  ///< "half the step"
  std::vector<std::string> overrides;

  /// The error of the config over its difference from this run.
  double factor = 1;

  /// The run is the worse one, so the difference is its error, and more than the config's.
  bool is_bound = false;
};

/// The best first. Each later one is for when those before it cannot run.
std::vector<Variation> variations_for(Source source, const Description& description);

Variation wider_on_finer_grid(const Grid& finer);

/// An axis with a quarter more points, in the same box or with the same spacing.
AxisGrid finer(const AxisGrid& axis);
AxisGrid wider(const AxisGrid& axis);

/// The argument of --set that gives this axis.
std::string override_of(Axis axis, const AxisGrid& grid);

}  // namespace wigner::converge
