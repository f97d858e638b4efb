#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "core/grid.hpp"
#include "outputs/hdf5_reader.hpp"

namespace wigner {

/// Reads W and its grid from a snapshot, or from a file of the same shape that a notebook wrote.
/// Every failure is a KeyError that blames `key`.
class SnapshotReader {
 public:
  SnapshotReader(std::filesystem::path path, std::string key);

  [[nodiscard]] const Grid& grid() const { return grid_; }

  /// Empty if the file does not say.
  [[nodiscard]] std::optional<double> hbar() const { return hbar_; }

  /// All the cells at one point of x.
  void read_slab(Index x, std::span<double> values) const;

 private:
  [[noreturn]] void refuse(const ReadError& error) const;

  std::filesystem::path path_;
  std::string key_;
  std::unique_ptr<Hdf5Reader> file_;
  bool has_time_ = false;
  Grid grid_;
  std::optional<double> hbar_;
};

}  // namespace wigner
