#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "core/grid.hpp"

namespace wigner {

/// Reads W and its grid from a snapshot, or from a file of the same shape that a notebook wrote.
/// Every failure is a KeyError that blames `key`.
class SnapshotReader {
 public:
  SnapshotReader(const std::filesystem::path& path, const std::string& key);
  SnapshotReader(const SnapshotReader&) = delete;
  SnapshotReader& operator=(const SnapshotReader&) = delete;
  ~SnapshotReader();

  [[nodiscard]] const Grid& grid() const { return grid_; }

  /// Empty if the file does not say.
  [[nodiscard]] std::optional<double> hbar() const;

  /// All the cells at one point of x.
  void read_slab(Index x, std::span<double> values) const;

 private:
  class File;

  std::unique_ptr<File> file_;
  Grid grid_;
};

}  // namespace wigner
