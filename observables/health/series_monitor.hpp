#pragma once

#include "observables/health/grid_monitor.hpp"
#include "observables/series.hpp"

namespace wigner {

/// The cause of the warning that absorption has left too little to tell anything by.
inline constexpr const char* norm_too_low = "norm";

/// How far a series has moved from its first value.
struct Drift {
  Drift(const std::string& series, const HealthLog& log);

  double first;
  double last;
  double largest;  ///< Of |value - first|.
};

/// The drift of the energy goes on from its next value: with what it has been so far, or from 0.
void expect_jump_in_energy(HealthLog& log, bool keeps_drift);

/// Checks the series as they come, for what makes them doubtful.
class SeriesMonitor {
 public:
  SeriesMonitor(const Description& description, const Series& series);

  void observe(const Records& records, HealthLog& log) const;

  /// Adds to the log what both monitors show of causes that it does not have yet, and returns that.
  /// It is apart from `observe`, so that it does not depend on how the clock cuts the steps up.
  std::vector<Finding> new_findings(const GridMonitor& grid, HealthLog& log) const;

 private:
  [[nodiscard]] std::vector<Finding> findings(const HealthLog& log) const;
  /// Those that a failing grid would explain.
  [[nodiscard]] std::vector<Finding> secondary_findings(const HealthLog& log) const;
  void observe_energy(const Records& records, HealthLog& log) const;

  const Description& description_;
  const Series& series_;
  bool watches_energy_;
  double least_kinetic_energy_;
};

}  // namespace wigner
