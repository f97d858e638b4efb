#pragma once

#include <string>
#include <vector>

namespace wigner {

/// The version of this program.
std::string program_version();

struct RunOptions {
  std::string config;
  std::vector<std::string> overrides;
  std::string output;  ///< Empty for the config's own.
  bool overwrite = false;
  bool quiet = false;
};

/// Throws an InputError before anything is written, or else a RunError.
void run_command(const RunOptions& options);

/// Prints the build and the hardware.
void info_command();

}  // namespace wigner
