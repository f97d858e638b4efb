#pragma once

#include "app/console.hpp"
#include "outputs/old_results.hpp"

namespace wigner {

/// The command line. A command has only some of these.
struct Options {
  std::string config;
  std::vector<std::string> overrides;
  std::string output;  ///< Empty if it is not given.
  bool overwrite = false;
  bool resume = false;
  std::optional<double> max_walltime;
  bool quiet = false;

  [[nodiscard]] wigner::config::Source source() const {
    return wigner::config::Source::from_file(config, overrides);
  }
  [[nodiscard]] Verbosity verbosity() const {
    return quiet ? Verbosity::warnings_only : Verbosity::all;
  }
  [[nodiscard]] OldResults old_results() const {
    if (overwrite) return OldResults::overwrite;
    return resume ? OldResults::resume : OldResults::refuse;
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

}  // namespace wigner
