#pragma once

#include <string>
#include <vector>

#include "core/findings.hpp"
#include "observables/series.hpp"

namespace wigner {

/// The cause of the warning that absorption has left too little to tell anything by.
inline constexpr const char* norm_is_spent = "norm";

/// How far a series has moved from its first value.
struct Drift {
  Drift(const std::string& series, const Findings& findings);

  double first;
  double last;
  double largest;  ///< Of |value - first|.
};

/// Looks at the series as they come, for what makes them doubtful.
class SeriesWatch {
 public:
  SeriesWatch(const Description& description, const Series& series);

  void observe(const Records& records, Findings& findings) const;

  // All that the tallies show, also if it has been said before.

  [[nodiscard]] std::vector<Warning> warnings(const Findings& findings) const;

  /// Those that a failing grid would explain.
  [[nodiscard]] std::vector<Warning> symptoms(const Findings& findings) const;

 private:
  void observe_energy(const Records& records, Findings& findings) const;
  [[nodiscard]] std::string energy_remedy() const;

  const Description& description_;
  const Series& series_;
  double least_kinetic_energy_;
};

}  // namespace wigner
