#pragma once

#include <string>
#include <vector>

#include "core/measurements.hpp"
#include "core/precision.hpp"
#include "outputs/hdf5_file.hpp"

namespace wigner {

/// Raised only together with a migration for the files of every earlier version.
inline constexpr int format_version = 1;

/// What every result file says about the run that made it.
struct Provenance {
  std::string program_version;
  std::string config;
  std::string inputs;  ///< A line for each file that it reads: the key, a space and the checksum.
  double hbar = 1;
  std::vector<double> masses;  ///< Of each degree of freedom. A sweep has none.
  std::string propagator;
  std::string precision;
  std::string device;

  void write_to(Hdf5File& file) const;
};

/// A file of quantities over time and some axes of the grid.
class ResultFile {
 public:
  /// `times` is the length of the time dimension, or Hdf5File::unlimited. The quantities are stored
  /// in this precision.
  ResultFile(std::filesystem::path path, const Provenance& provenance, const Grid& grid,
             const std::vector<Quantity>& quantities, Index times,
             Precision precision = Precision::float64);

  [[nodiscard]] Hdf5File& hdf5() { return file_; }
  [[nodiscard]] Hdf5File::Dataset variable(std::size_t quantity) const {
    return variables_[quantity];
  }

  /// Records may hold times alone, whose values follow by `write_part`.
  void append(const Records& records);

  /// Writes part of a quantity at the latest time, as Hdf5File::write does.
  void write_part(std::size_t quantity, std::vector<Index> start, std::span<const double> values);

 private:
  Hdf5File file_;
  Hdf5File::Dataset time_;
  std::vector<Hdf5File::Dataset> variables_;
  Index rows_ = 0;
};

}  // namespace wigner
