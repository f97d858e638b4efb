#pragma once

#include "core/stored_cells.hpp"
#include "hdf5/reader.hpp"

namespace wigner {

/// Reads W and its grid from a snapshot, or from a file that a notebook wrote: with its axes in any
/// order and either direction, and packed or not. Every failure is a KeyError that blames `key`.
class SnapshotReader final : public StateSource {
 public:
  SnapshotReader(std::filesystem::path path, std::string key);

  [[nodiscard]] const Grid& grid() const override { return grid_; }

  [[nodiscard]] std::optional<double> hbar() const override { return hbar_; }
  [[nodiscard]] std::optional<double> time() const { return time_; }

  void read_slab(Index x, std::span<double> values) override;

 private:
  /// How netCDF stores a variable: a value is scale * stored + offset.
  struct Encoding {
    Encoding() = default;
    Encoding(const Hdf5Reader& file, const std::string& variable);

    /// What is missing becomes NaN.
    void decode(std::vector<double>& values) const;

    double scale = 1;
    double offset = 0;
    std::vector<double> missing;
    /// With the attribute _Unsigned, an integer is taken into [least, least + modulus).
    double modulus = 0;
    double least = 0;
  };

  void find_axes();
  void read_axis(Axis axis, unsigned dimension);
  void load_slabs(Index first_x);
  [[noreturn]] void refuse_missing_cells();
  [[noreturn]] void refuse(const ReadError& error) const;

  std::filesystem::path path_;
  std::string key_;
  std::unique_ptr<Hdf5Reader> file_;
  std::string variable_;
  Encoding encoding_;
  PerAxis<unsigned> dimension_of_;
  PerAxis<bool> descends_;
  Grid grid_;
  std::optional<double> hbar_;
  std::optional<double> time_;

  /// Slabs from `first_x_` on. They are read together, as x may be the fastest axis of the file.
  std::vector<double> slabs_;
  Index first_x_ = 0;
  Index slab_count_ = 0;
};

}  // namespace wigner
