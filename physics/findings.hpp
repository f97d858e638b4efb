#pragma once

#include <algorithm>
#include <map>
#include <variant>

#include "core/grid.hpp"

namespace wigner {

// What would mend a finding. The first two hold the axis as it should be.
struct Widen {
  Axis axis;
  AxisGrid to;
};
struct Refine {
  Axis axis;
  AxisGrid to;
};
struct ShortenStep {
  double to;
};
using Remedy = std::variant<std::monostate, Widen, Refine, ShortenStep>;

/// To these ends, with the same spacing.
Widen widen(const Grid& grid, Axis axis, double min, double max);
/// To hold this wave number, in the same box.
Refine refine(const Grid& grid, Axis axis, double wave_number);

/// A reason to doubt the results.
struct Finding {
  std::string cause;  ///< Equal for findings that say the same in other words.
  std::string text;   ///< What is wrong, with any advice that is no Remedy.
  // NOLINTBEGIN(readability-redundant-member-init): these may be left out
  Remedy remedy{};
  std::string afterword{};
  // NOLINTEND(readability-redundant-member-init)
};

/// One line, with the remedy in the keys of a config.
std::string describe(const Finding& finding);

// The causes that both the initial state and the run can have.
inline constexpr const char* impossible_state = "purity";
inline constexpr const char* poor_cooling = "cooling";
inline constexpr std::string_view beyond_a_table = "table ";  ///< Its name follows.
inline std::string small_box(Axis axis) { return "box " + std::string(name_of(axis)); }
inline std::string few_points(Axis axis) { return "points " + std::string(name_of(axis)); }

/// This share of the weight lies where a table has no values.
Finding weight_beyond(const std::string& table, double share, double time);

/// All that the monitors have found so far. Checkpoints store it, so the names of its causes and
/// statistics are part of the file format.
struct HealthLog {
  std::vector<Finding> findings;
  std::map<std::string, double> statistics;

  [[nodiscard]] bool has_found(std::string_view cause) const {
    return std::ranges::count(findings, cause, &Finding::cause) > 0;
  }

  /// 0 for one that has not begun.
  [[nodiscard]] double statistic(const std::string& name) const {
    const auto found = statistics.find(name);
    return found == statistics.end() ? 0 : found->second;
  }

  void keep_first(const std::string& name, double value) { statistics.try_emplace(name, value); }
  void keep_largest(const std::string& name, double value) {
    statistics[name] = std::max(statistic(name), value);
  }
};

}  // namespace wigner
