#pragma once

#include "core/grid.hpp"
#include "outputs/directory_lock.hpp"
#include "outputs/old_results.hpp"

namespace wigner {

/// The file that holds the rows of a growing file from this one on, until they are published.
std::filesystem::path supplement_of(const std::filesystem::path& file, Index first_row);

/// Those that are there.
std::vector<std::filesystem::path> supplements_of(const std::filesystem::path& file);

/// The names of a run's files, and the care for what a directory already holds.
class RunDirectory {
 public:
  /// Touches nothing.
  explicit RunDirectory(std::filesystem::path path) : path_(std::move(path)) {}

  /// Locks it, if it is there. Throws an InputError if it cannot take a run.
  void claim(OldResults old_results);

  /// All the files of a run that it holds.
  [[nodiscard]] OldFiles old_files() const;

  /// For a run that has passed its checks. Creates and locks it, removes earlier results and
  /// nothing else, and writes the config.
  void start_afresh(const std::string& config, OldResults old_results);

  /// Removes the results of a try that the search for a tolerance has given up.
  void discard_attempt(const std::string& config) const;

  /// Makes this snapshot the checkpoint too.
  void link_checkpoint(const std::filesystem::path& state) const;

  /// Unlocks it, and removes it if it is empty.
  void release();

  /// Makes this state the checkpoint, removes the report, what a kill has left and all but the
  /// first snapshots, and writes the config.
  void go_on_from(const std::filesystem::path& state, Index kept_snapshots,
                  const std::string& config);

  /// What a finished run does not need: the checkpoint, its supplements and temporary files.
  void remove_leftovers() const;

  /// Whether another process has taken it over, so that this one must write no more.
  [[nodiscard]] bool is_lost() const { return lock_ && !lock_->is_held(); }

  /// Throws a RunError if it is.
  void require_lock() const;

  /// Whether `start_afresh` would remove this file.
  [[nodiscard]] bool would_remove(const std::filesystem::path& file) const;

  /// What the disk has free, with what earlier results take. Empty if it does not say.
  [[nodiscard]] std::optional<double> room_in_bytes() const;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path config() const;
  [[nodiscard]] std::filesystem::path observables() const;
  [[nodiscard]] std::filesystem::path projections() const;
  [[nodiscard]] std::filesystem::path checkpoint() const;
  [[nodiscard]] std::filesystem::path search()
      const;  ///< The checkpoint of a pilot or a companion.
  [[nodiscard]] std::filesystem::path tables() const;
  [[nodiscard]] std::filesystem::path report() const;
  [[nodiscard]] std::filesystem::path snapshot(Index number) const;

  /// Those that are there, the latest first.
  [[nodiscard]] std::vector<std::filesystem::path> snapshots() const;

  /// Whether it holds temporary files, as only a run that was killed leaves them.
  [[nodiscard]] bool shows_a_kill() const;

 private:
  [[nodiscard]] bool is_known_to_be_unfinished() const;
  void write_config(std::string_view heading, const std::string& config) const;

  std::filesystem::path path_;
  std::optional<DirectoryLock> lock_;
};

}  // namespace wigner
