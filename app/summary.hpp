#pragma once

#include <string>
#include <vector>

#include "app/time_loop.hpp"

namespace wigner {

/// How a run has gone, in this process.
struct Outcome {
  Ending ending = Ending::finished;
  std::string stop_reason;
  Progress progress;
  Counts counts;
  Speed speed;
  double seconds = 0;  ///< With the set-up and the files.
  std::string hardware;
  std::vector<std::string> warnings;
  bool has_report = false;
};

/// "64 x 64 x 48 x 48"
std::string format_points(const Grid& grid);

/// "  label      content", as summaries have them.
std::string labelled_line(std::string_view label, std::string_view content);

/// What a run prints at its end.
std::string summarize(const Description& description, const Outcome& outcome);

}  // namespace wigner
