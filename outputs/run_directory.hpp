#pragma once

#include <filesystem>
#include <string>

namespace wigner {

/// The names of a run's files, and the care for what a directory already holds.
class RunDirectory {
 public:
  /// Changes nothing. Throws an InputError if the directory cannot take a run.
  RunDirectory(std::filesystem::path path, bool overwrite);

  /// Whether `prepare` would remove this file.
  [[nodiscard]] bool would_remove(const std::filesystem::path& file) const;

  /// Creates the directory, removes earlier results and nothing else, and writes the config.
  void prepare(const std::string& config) const;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path observables() const;
  [[nodiscard]] std::filesystem::path projections() const;
  [[nodiscard]] std::filesystem::path snapshot(int number) const;

 private:
  std::filesystem::path path_;
};

}  // namespace wigner
