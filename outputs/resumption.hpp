#pragma once

// What --resume finds in a directory. Every fault is an InputError, and nothing is written.

#include "input/config.hpp"
#include "outputs/checkpoint.hpp"
#include "outputs/run_directory.hpp"

namespace wigner {

struct NothingYet {};

struct AlreadyComplete {
  double end;
  std::string shortfall;  ///< Empty unless it is inaccurate.
};

struct Resumption {
  std::filesystem::path path;
  Checkpoint checkpoint;  ///< With the timeline that the run is to follow from here.
  std::string inputs;     ///< The attribute, as the first start wrote it.
  std::string config_as_given;
  bool is_an_extension = false;

  void load(const States& states) const;
};

/// Only pilots have run, or those since the last try was given up.
struct StoredSearch {
  HealthLog log;
};

using StoredRun = std::variant<NothingYet, AlreadyComplete, Resumption, StoredSearch>;

/// For the last two, the config gets the stored grid, step and intervals.
StoredRun find_stored_run(config::Config& config, const RunDirectory& directory);

}  // namespace wigner
