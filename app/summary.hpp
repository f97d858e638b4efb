#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/description.hpp"

namespace wigner {

/// How far a series has moved from its first value.
struct Drift {
  void add(const std::vector<double>& values);

  std::optional<double> first;
  double last = 0;
  double largest = 0;  ///< Of |value - first|.
};

/// What the time loop learns on its way.
struct Statistics {
  Drift energy;
  Drift norm;
  Step steps = 0;
  double stepping_seconds = 0;  ///< With the measuring at each step, and nothing else.
  Index frames = 0;
  Index snapshots = 0;

  [[nodiscard]] double seconds_per_step() const {
    return steps == 0 ? 0 : stepping_seconds / static_cast<double>(steps);
  }
};

/// The closing summary of a finished run.
std::string summarize(const Description& description, const Statistics& statistics,
                      std::string_view hardware, double total_seconds,
                      const std::vector<std::string>& warnings);

}  // namespace wigner
