#pragma once

// Each command throws an InputError before anything is written, or else a RunError.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace wigner {

/// The version of this program.
std::string program_version();

enum class ExitStatus : std::uint8_t { done = 0, failed = 1, bad_input = 2, stopped = 75 };

/// The command line. A command has only some of these.
struct Options {
  std::string config;
  std::vector<std::string> overrides;
  std::string output;  ///< Empty if it is not given.
  bool overwrite = false;
  bool resume = false;
  std::optional<double> max_walltime;
  bool quiet = false;
};

ExitStatus run_command(const Options& options);

/// Prints what a run would take.
void check_command(const Options& options);

/// Prints the errors from the step, the spacing and the box.
void converge_command(const Options& options);

/// Prints the build and the hardware.
void info_command();

}  // namespace wigner
