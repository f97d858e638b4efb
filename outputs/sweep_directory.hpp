#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "outputs/run_directory.hpp"

namespace wigner {

/// Why a run of a sweep has no results.
struct Failure {
  int status;
  std::string message;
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
  [[nodiscard]] std::filesystem::path results() const { return path_ / "sweep.h5"; }
  [[nodiscard]] std::filesystem::path logs() const { return path_ / "logs"; }
  [[nodiscard]] std::filesystem::path run(Index number) const;

  /// Throws an InputError unless it can take a sweep.
  void require_usable() const;

  [[nodiscard]] bool is_frozen() const;
  [[nodiscard]] bool holds_runs() const { return !run_folders().empty(); }

  /// Creates it, keeps any other whole sweep out, and removes the temporary files of one that was
  /// killed. Throws an InputError.
  void lock();

  /// Throws an InputError, and removes nothing, if a run is still at work.
  void remove_results() const;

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
