#pragma once

#include <algorithm>
#include <cmath>

#include "hdf5/reader.hpp"
#include "report/content.hpp"

namespace wigner::report {

/// Rows are read so many at a time.
inline constexpr Index rows_in_a_piece = 1 << 16;

/// Every so many of `count` rows, and the last: no more than `most`, which is at least 2.
inline std::vector<Index> evenly_spaced(Index count, Index most) {
  const Index stride = std::max<Index>(1, ceil_div(count - 1, most - 1));
  std::vector<Index> rows;
  for (Index row = 0; row < count - 1; row += stride) rows.push_back(row);
  if (count > 0) rows.push_back(count - 1);
  return rows;
}

/// These rows, in rising order, of the last dimension of a variable. `start` has the other indices.
inline std::vector<double> read_rows(const Hdf5Reader& file, const std::string& variable,
                                     std::vector<Index> start, std::span<const Index> rows) {
  std::vector<double> values;
  std::vector<double> piece;
  start.push_back(0);
  for (const Index row : rows) {
    if (row >= start.back() + std::ssize(piece)) {
      start.back() = row;
      piece.resize(std::min(rows_in_a_piece, rows.back() + 1 - row));
      file.read(variable, start, piece);
    }
    values.push_back(piece[row - start.back()]);
  }
  return values;
}

/// Thins a series to its ends and the lowest and highest value of each stretch. Unlike every nth
/// value, that loses no peak and turns no fast oscillation into a slow one.
class Envelope {
 public:
  /// `rows` will be added, of which it keeps no more than `most`, which is at least 4.
  Envelope(Index rows, Index most)
      : rows_(rows), stretch_(rows <= most ? 1 : ceil_div(rows, most / 2 - 1)) {}

  void add(double time, double value) {
    const Point point{time, value};
    const bool opens_a_stretch = row_ % stretch_ == 0;
    if (opens_a_stretch || std::isnan(lowest_.value)) lowest_ = highest_ = point;
    if (value < lowest_.value) lowest_ = point;
    if (value > highest_.value) highest_ = point;
    if (row_ == 0) keep(point);

    const bool is_last = ++row_ == rows_;
    if (row_ % stretch_ != 0 && !is_last) return;
    keep(lowest_.time < highest_.time ? lowest_ : highest_);
    keep(lowest_.time < highest_.time ? highest_ : lowest_);
    if (is_last) keep(point);
  }
  [[nodiscard]] Curve curve(std::string label) const {
    return {std::move(label), curve_.times, curve_.values};
  }

 private:
  struct Point {
    double time;
    double value;
  };

  void keep(Point point) {
    if (!curve_.times.empty() && curve_.times.back() == point.time) return;
    curve_.times.push_back(point.time);
    curve_.values.push_back(point.value);
  }

  Index rows_;
  Index stretch_;
  Index row_ = 0;
  Point lowest_{};
  Point highest_{};
  Curve curve_;
};

}  // namespace wigner::report
