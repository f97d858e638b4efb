#pragma once

#include "app/console.hpp"
#include "outputs/old_results.hpp"
#include "simulation/accuracy/estimates.hpp"

namespace wigner::converge {

struct Study {
  Description description;
  std::vector<Quantity> quantities;
  Records records;  ///< Of the config as it is, like `health`.
  HealthLog health;
  std::vector<Estimate> estimates;  ///< From the step, the points and the box.
};

/// Runs a config and its variations. With a directory, each stays in a folder of that.
Study study(const config::Source& source, const std::filesystem::path& directory,
            OldResults old_results, Console& console);

/// The errors, and what to change.
std::string table_of(const Study& study);

/// The argument of --set that gives this axis.
std::string override_of(Axis axis, const AxisGrid& grid);

}  // namespace wigner::converge
