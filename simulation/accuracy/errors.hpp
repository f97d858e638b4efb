#pragma once

#include "simulation/accuracy/trial.hpp"

namespace wigner::accuracy {

/// The estimated error of one series, or of the projections as a share of their peak.
struct Error {
  std::string name;
  double size = 0;
  double scale = 1;
  double allowed = 0;

  [[nodiscard]] double excess() const { return size == 0 ? 0 : size / allowed; }
};

/// Sums of the differences between trials, at each time that they are compared.
class Errors {
 public:
  /// All 0.
  Errors(const Description& description, const Measured& main);

  /// With factor |a - b| added.
  [[nodiscard]] Errors plus(double factor, const Measured& a, const Measured& b) const;

  /// With the distance of this series from its first value added.
  [[nodiscard]] Errors plus_drift(std::string_view name, const Measured& main) const;
  /// At each row, the larger of both.
  [[nodiscard]] Errors at_least(const Errors& other) const;

  /// The largest over the run.
  [[nodiscard]] std::vector<Error> largest() const;
  /// That which is largest beside what it is allowed.
  [[nodiscard]] Error worst() const { return std::ranges::max(largest(), {}, &Error::excess); }
  [[nodiscard]] bool are_allowed() const { return worst().excess() <= 1; }

  /// The last time before any is too large.
  [[nodiscard]] double holds_until() const;

 private:
  std::vector<Error> floors_;  ///< The rounding of each.
  Records of_rows_;
  Records of_frames_;  ///< With the projections last.
};

}  // namespace wigner::accuracy
