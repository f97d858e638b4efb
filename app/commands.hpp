#pragma once

// Each command throws an InputError before anything is written, or else a RunError.

#include "app/options.hpp"

namespace wigner {

ExitStatus sweep_command(const Options& options, const SweepOptions& sweep_options);

/// What a run would take.
struct Cost {
  std::string summary;
  Timeline timeline;
  std::optional<Choice> choice;  ///< Empty if it can run only on another machine.
  double disk_bytes = 0;
};
/// With several `processes`, each is taken to have the memory of this one.
Cost check(const config::Source& source, Console& console, int processes = 1);

/// Prints the build and the hardware.
void info_command();

}  // namespace wigner
