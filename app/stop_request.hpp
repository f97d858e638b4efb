#pragma once

#include <optional>
#include <string>

#include "support/stopwatch.hpp"

namespace wigner {

/// Catches SIGINT, SIGTERM and SIGUSR1 from now on, and keeps the wall time. A second SIGINT ends
/// the process at once; the others may come again, as a scheduler sends them.
class StopRequest {
 public:
  explicit StopRequest(std::optional<double> most_seconds = std::nullopt);

  /// "SIGTERM", "--max-walltime" and so on, once the run is to stop.
  [[nodiscard]] std::optional<std::string> reason() const;

  /// Empty if there is no limit.
  [[nodiscard]] std::optional<double> seconds_left() const;

  static bool is_signalled();

  /// For the set-up. The wall time does not end that, or a job that is too short could never begin.
  static void throw_if_signalled();

 private:
  Stopwatch stopwatch_;
  std::optional<double> most_seconds_;
};

}  // namespace wigner
