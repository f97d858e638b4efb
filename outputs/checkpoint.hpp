#pragma once

// A checkpoint is a snapshot that also says where the run stands. docs/resuming.md has the format.

#include "hdf5/file.hpp"
#include "hdf5/reader.hpp"
#include "simulation/simulation.hpp"
#include "support/checksum.hpp"

namespace wigner {

/// How much of each kind of result there is.
struct Counts {
  Index series = 0;
  Index frames = 0;
  Index snapshots = 0;
};

struct Checkpoint {
  Progress progress;  ///< A file has the start of its timeline only in the config.
  Counts counts;
  bool is_a_snapshot = false;  ///< The last of those that it counts.

  double unit = 1;  ///< Of the state in memory.
  std::vector<double>
      other_units{};  // NOLINT(readability-redundant-member-init): see `name_of_state`
  Precision stored_precision = Precision::float64;
  std::string state_checksum = "none yet";
};

/// An attribute of a W that is half a kick ahead. It stays with W when a notebook saves that alone.
inline constexpr const char* half_kick_label = "half_kick_ahead";

/// W, and then W_1 and so on for the states behind the survival and the correlations.
inline std::string name_of_state(std::size_t number) {
  return number == 0 ? "W" : "W_" + std::to_string(number);
}

/// For `state_checksum`.
void add_as_stored(std::span<const double> values, Precision stored, Checksum& checksum);

/// Makes a checkpoint of a snapshot, given the config among its attributes.
void write_checkpoint(const Checkpoint& checkpoint, const std::string& config, Hdf5File& snapshot);

// Every failure of these is a ReadError.

bool holds_checkpoint(const std::filesystem::path& snapshot);

/// Checks all but W against the checksum.
Checkpoint read_checkpoint(const std::filesystem::path& path);

/// Checks them once they are in memory.
void read_states(const std::filesystem::path& path, const Checkpoint& checkpoint,
                 const States& states);

}  // namespace wigner
