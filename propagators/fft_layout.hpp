#pragma once

#include "core/grid.hpp"

namespace wigner {

/// The state as a stage sees it: an array (outer, size, inner), whose middle index runs over the
/// spectral axes. A slice is the line or plane of `size` cells that is transformed as one.
struct FftLayout {
  FftLayout(const Grid& grid, AxisRange spectral) {
    for (const Axis axis : all_axes) {
      const Index points = grid[axis].points;
      extents[axis] = spectral.contains(axis) ? 1 : points;
      mode_extents[axis] = spectral.contains(axis) ? points : 1;
      if (spectral.contains(axis)) shape.push_back(points);
      if (axis > spectral.last) inner *= points;
    }
    count = volume(extents);
    size = volume(mode_extents);
    mode_extents[spectral.last] = shape.back() / 2 + 1;
    modes = volume(mode_extents);
  }

  GridIndex extents;         ///< Of the slices: 1 on the spectral axes.
  GridIndex mode_extents;    ///< Of a slice's real transform: 1 on the other axes.
  std::vector<Index> shape;  ///< The points of each spectral axis.
  Index count = 0;
  Index size = 0;
  Index modes = 0;
  Index inner = 1;
};

}  // namespace wigner
