#pragma once

#include <span>
#include <vector>

#include "observables/grid_watch.hpp"
#include "observables/series_watch.hpp"

namespace wigner {

/// The watch over a run. It sees the sums as they come, but judges only when asked to, so that what
/// it says does not depend on where the clock has cut the steps into batches.
class Health {
 public:
  Health(const Description& description, const Series& series, Findings so_far)
      : grid_(description), series_(description, series), findings_(std::move(so_far)) {}

  [[nodiscard]] const Findings& findings() const { return findings_; }
  [[nodiscard]] Step steps_between_sums() const { return grid_.steps_between_sums(); }

  void observe(std::span<const Sums> sums, const Records& series);
  void observe(const PerAxis<double>& spectral_tails, double time);

  /// The warnings of causes that have had none yet.
  std::vector<Warning> judge();

 private:
  GridWatch grid_;
  SeriesWatch series_;
  Findings findings_;
};

inline bool stops_for(const Findings& findings, const Description& description) {
  return description.health_action == HealthAction::stop && !findings.warnings.empty();
}

}  // namespace wigner
