#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/axis.hpp"

namespace wigner {

/// A reason to doubt the results.
struct Warning {
  std::string cause;  ///< Equal for warnings that say the same in other words.
  std::string text;   ///< One line, with the remedy.
};

// The causes that both the initial state and the run can have.
inline constexpr const char* impossible_state = "purity";
inline std::string small_box(Axis axis) { return "box " + std::string(name_of(axis)); }
inline std::string few_points(Axis axis) { return "points " + std::string(name_of(axis)); }

/// All that watching a run has found so far. Checkpoints store it, so the names of its causes and
/// tallies are part of the file format.
struct Findings {
  std::vector<Warning> warnings;
  std::map<std::string, double> tallies;

  [[nodiscard]] bool has_warned_of(std::string_view cause) const {
    return std::ranges::count(warnings, cause, &Warning::cause) > 0;
  }

  /// 0 for a tally that has not begun.
  [[nodiscard]] double tally(const std::string& name) const {
    const auto found = tallies.find(name);
    return found == tallies.end() ? 0 : found->second;
  }

  void keep_first(const std::string& name, double value) { tallies.try_emplace(name, value); }
  void keep_largest(const std::string& name, double value) {
    tallies[name] = std::max(tally(name), value);
  }
};

}  // namespace wigner
