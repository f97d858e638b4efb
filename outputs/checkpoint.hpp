#pragma once

// A checkpoint is a snapshot that also says where the run stands. docs/resuming.md has the format.

#include <filesystem>
#include <functional>
#include <span>
#include <string>

#include "core/findings.hpp"
#include "core/precision.hpp"
#include "core/timeline.hpp"
#include "outputs/hdf5_file.hpp"
#include "outputs/hdf5_reader.hpp"

namespace wigner {

/// How much of each kind of result there is.
struct Counts {
  Index series = 0;
  Index frames = 0;
  Index snapshots = 0;
};

/// Where a run stands, with all that it has to do at that step done.
struct Progress {
  Timeline timeline;  ///< A file has its start only in the config.
  Step step = 0;
  bool is_in_flight = false;  ///< The state has had the opening half kick of the next step.
  Findings findings;
};

struct Checkpoint {
  Progress progress;
  Counts counts;
  bool is_a_snapshot = false;  ///< The last of those that it counts.

  double unit = 1;  ///< Of the state in memory.
  Precision stored_precision = Precision::float64;
  std::string state_checksum = "none yet";
};

/// An attribute of a W that is half a kick ahead. It stays with W when a notebook saves that alone.
inline constexpr const char* half_kick_label = "half_kick_ahead";

/// Makes a checkpoint of a snapshot, given the config among its attributes.
void write_checkpoint(const Checkpoint& checkpoint, const std::string& config, Hdf5File& snapshot);

// Every failure of these is a ReadError.

bool holds_checkpoint(const std::filesystem::path& snapshot);

/// Checks all but W against the checksum.
Checkpoint read_checkpoint(const std::filesystem::path& path);

/// Hands over W in slabs, and checks it once the last has gone.
void read_state(const std::filesystem::path& path, const Checkpoint& checkpoint, const Grid& grid,
                const std::function<void(Index first_cell, std::span<const double>)>& take);

}  // namespace wigner
