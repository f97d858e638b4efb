#pragma once

#include "outputs/run_directory.hpp"

namespace wigner {

/// The status of a run that has not begun, is under way, or was killed with its whole sweep.
inline constexpr int not_run = -1;

inline bool is_a_failure(int status) {
  return status > 0 && status != static_cast<int>(ExitStatus::stopped);
}

/// Why a run of a sweep has no results.
struct Failure {
  int status;
  std::string message;
  std::string submission;  ///< The name of the one in which it failed, if that has one.
};

/// The names of a sweep's files. Each run writes to its own folder alone.
class SweepDirectory {
 public:
  /// Touches nothing.
  explicit SweepDirectory(std::filesystem::path path) : path_(std::move(path)) {}

  /// The directory whose frozen config this is, if it is one.
  static std::optional<std::filesystem::path> holding(const std::filesystem::path& config,
                                                      std::string_view text);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path config() const;
  [[nodiscard]] std::filesystem::path report() const;
  [[nodiscard]] std::filesystem::path results() const;
  [[nodiscard]] std::filesystem::path logs() const { return path_ / "logs"; }
  [[nodiscard]] std::filesystem::path run(Index number) const;

  /// Throws an InputError unless it can take a sweep.
  void require_usable() const;

  [[nodiscard]] bool is_frozen() const;
  [[nodiscard]] bool holds_runs() const { return !run_folders().empty(); }

  /// Whether it has runs, or anything that may be left of finished ones.
  [[nodiscard]] bool holds_results() const;

  /// Creates it, keeps any other whole sweep out, and removes the temporary files of one that was
  /// killed. Throws an InputError.
  void lock();

  /// For --overwrite. It removes nothing if `check_config` throws, or if a run is still at work.
  void remove_results(const std::function<void()>& check_config) const;

  void write_config(const std::string& config) const;

  /// Unless another process has the run.
  void write_failure(Index number, const Failure& failure) const;
  void remove_failure(Index number) const;
  [[nodiscard]] std::optional<Failure> failure(Index number) const;

 private:
  [[nodiscard]] std::vector<std::filesystem::path> run_folders() const;

  std::filesystem::path path_;
  std::optional<DirectoryLock> lock_;
};

}  // namespace wigner
