#pragma once

#include <cstdint>
#include <vector>

#include "core/axis.hpp"

namespace wigner {

using Index = std::int64_t;

/// The position of a cell or a mode on each axis.
using GridIndex = PerAxis<Index>;

/// The points min + j (max - min)/points of a periodic axis, and the modes of its transform.
struct AxisGrid {
  double min = 0;
  double max = 1;
  Index points = 1;

  [[nodiscard]] double spacing() const { return (max - min) / static_cast<double>(points); }
  [[nodiscard]] std::vector<double> coordinates() const;

  /// Signed, in the order of an FFT. The Nyquist mode has no sign, and counts as 0.
  [[nodiscard]] std::vector<double> wave_numbers() const;

  /// The magnitudes of the wave numbers, with pi/spacing for the Nyquist mode.
  [[nodiscard]] std::vector<double> wave_sizes() const;
};

struct Grid : PerAxis<AxisGrid> {
  [[nodiscard]] GridIndex extents() const;
  [[nodiscard]] Index cells() const;
  [[nodiscard]] Index cells(AxisRange axes) const;
  [[nodiscard]] double cell_volume() const;

  /// In floating point, so that it also holds for a grid that is far too large to index.
  [[nodiscard]] double bytes(std::size_t bytes_per_cell) const;
};

/// The `flat`th index of an array with these extents, the last axis running fastest.
GridIndex unflatten(Index flat, const GridIndex& extents);

/// The number of elements in an array with these extents.
Index volume(const GridIndex& extents);

}  // namespace wigner
