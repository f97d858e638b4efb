#pragma once

#include <span>
#include <string>
#include <vector>

#include "outputs/hdf5_reader.hpp"
#include "outputs/report/content.hpp"

namespace wigner::report {

/// Rows are read so many at a time.
inline constexpr Index rows_in_a_piece = 1 << 16;

/// Every so many of `count` rows, and the last: no more than `most`, which is at least 2.
std::vector<Index> evenly_spaced(Index count, Index most);

/// These rows, in rising order, of the last dimension of a variable. `start` has the other indices.
std::vector<double> read_rows(const Hdf5Reader& file, const std::string& variable,
                              std::vector<Index> start, std::span<const Index> rows);

/// Thins a series to its ends and the lowest and highest value of each stretch. Unlike every nth
/// value, that loses no peak and turns no fast oscillation into a slow one.
class Envelope {
 public:
  /// `rows` will be added, of which it keeps no more than `most`, which is at least 4.
  Envelope(Index rows, Index most);

  void add(double time, double value);
  [[nodiscard]] Curve curve(std::string label) const;

 private:
  struct Point {
    double time;
    double value;
  };

  void keep(Point point);

  Index rows_;
  Index stretch_;
  Index row_ = 0;
  Point lowest_{};
  Point highest_{};
  Curve curve_;
};

}  // namespace wigner::report
