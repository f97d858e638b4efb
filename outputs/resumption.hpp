#pragma once

// What --resume finds in a directory. Every fault is an InputError, and nothing is written.

#include "input/config.hpp"
#include "outputs/checkpoint.hpp"
#include "outputs/run_directory.hpp"

namespace wigner {

struct NothingYet {};

struct AlreadyComplete {
  double end;
};

struct Resumption {
  std::filesystem::path path;
  Checkpoint checkpoint;  ///< With the timeline that the run is to follow from here.
  std::string inputs;     ///< The attribute, as the first start wrote it.

  void load(State& state) const;
};

using StoredRun = std::variant<NothingYet, AlreadyComplete, Resumption>;

/// For a Resumption, the config gets the stored step and intervals.
StoredRun find_stored_run(config::Config& config, const RunDirectory& directory);

}  // namespace wigner
