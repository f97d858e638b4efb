#pragma once

// Each command throws an InputError before anything is written, or else a RunError.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "app/console.hpp"
#include "outputs/run_directory.hpp"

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

  [[nodiscard]] OldResults old_results() const {
    if (overwrite) return OldResults::overwrite;
    return resume ? OldResults::resume : OldResults::refuse;
  }
  [[nodiscard]] Verbosity verbosity() const {
    return quiet ? Verbosity::warnings_only : Verbosity::all;
  }
};

/// What `sweep` has beside them. Of the last five, at most one is given.
struct SweepOptions {
  std::optional<int> jobs;
  std::vector<int> devices;
  bool skip_failed = false;
  std::string submission;  ///< Empty if it has no name.
  int tasks = 1000;
  std::optional<std::string> index;
  bool count = false;
  bool collect = false;
  bool freeze = false;
  bool slurm = false;
};

/// How a command has ended by an exception.
struct Mishap {
  ExitStatus status;
  std::string message;
};

/// Of the exception that is being handled.
Mishap current_mishap();

ExitStatus run_command(const Options& options);

ExitStatus sweep_command(const Options& options, const SweepOptions& sweep_options);

/// Prints what a run would take.
void check_command(const Options& options);

/// Prints the errors from the step, the spacing and the box.
void converge_command(const Options& options);

/// Writes report.html again, and prints its path.
void report_command(const std::string& directory);

/// Prints the build and the hardware.
void info_command();

}  // namespace wigner
