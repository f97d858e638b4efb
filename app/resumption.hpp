#pragma once

// What --resume finds in a directory. Every fault is an InputError, and nothing is written.

#include <filesystem>
#include <memory>
#include <variant>

#include "app/config/config.hpp"
#include "outputs/checkpoint.hpp"
#include "outputs/run_directory.hpp"
#include "propagators/propagator.hpp"

namespace wigner {

struct NothingYet {};

struct AlreadyComplete {
  double end;
};

struct Resumption {
  std::filesystem::path path;
  Checkpoint checkpoint;  ///< With the timeline that the run is to follow from here.
  std::string inputs;     ///< The attribute, as the first start wrote it.
};

using StoredRun = std::variant<NothingYet, AlreadyComplete, Resumption>;

/// For a Resumption, the config gets the stored step and intervals.
StoredRun find_stored_run(config::Config& config, const RunDirectory& directory);

std::unique_ptr<State> load_state(const Resumption& resumption, const Description& description,
                                  const Backend& backend);

}  // namespace wigner
