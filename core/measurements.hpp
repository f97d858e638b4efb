#pragma once

// What passes between the propagators, which sum; the observables, which give the sums a meaning;
// and the outputs, which store named values.

#include "core/expression/expression.hpp"
#include "core/grid.hpp"
#include "core/timeline.hpp"

namespace wigner {

/// Weights O(x, y, p_x, p_y, t) to integrate against W.
using Probes = std::vector<Expression>;

/// Probes that are worth their cost only at the multiples of a stride, and at the last step.
struct OccasionalProbes {
  Probes probes;
  Step stride = 1;
};

/// Integrals over phase space at a whole step.
struct Sums {
  Step step = 0;
  double time = 0;
  std::vector<double> integrals;   ///< Of O W, one for each probe.
  double square = 0;               ///< Of W^2.
  std::vector<double> occasional;  ///< Like `integrals`, or empty if they were not due.
  /// Any survival, and the real and the imaginary part of each correlation. No propagator sets it.
  std::vector<double> of_two_times{};  // NOLINT(readability-redundant-member-init): mostly empty
};

inline constexpr std::array<std::array<Axis, 2>, 6> projection_axes{{{Axis::x, Axis::y},
                                                                     {Axis::p_x, Axis::p_y},
                                                                     {Axis::x, Axis::p_x},
                                                                     {Axis::y, Axis::p_y},
                                                                     {Axis::x, Axis::p_y},
                                                                     {Axis::y, Axis::p_x}}};

/// The position of this pair in `projection_axes`.
constexpr std::size_t projection_of(Axis first, Axis second) {
  std::size_t position = 0;
  while (projection_axes.at(position) != std::array{first, second}) ++position;
  return position;
}

/// Those of `projection_axes` that the grid has.
inline std::vector<std::array<Axis, 2>> projections_on(const Grid& grid) {
  if (grid.has(Axis::y)) return {projection_axes.begin(), projection_axes.end()};
  return {{Axis::x, Axis::p_x}};
}

/// Those of them that have this axis.
inline std::vector<std::array<Axis, 2>> projections_with(Axis axis, const Grid& grid) {
  std::vector<std::array<Axis, 2>> projections = projections_on(grid);
  std::erase_if(projections, [&](const auto& axes) { return axes[0] != axis && axes[1] != axis; });
  return projections;
}

/// The size of the projections at one time.
inline double frame_bytes(const Grid& grid) {
  Index cells = 0;
  for (const auto& [first, second] : projections_on(grid)) {
    cells += grid[first].points * grid[second].points;
  }
  return static_cast<double>(cells) * sizeof(double);
}

/// Plain sums of W over cells, without their volume.
struct CellSums {
  /// For each of `projection_axes`, the sum over the other axes; empty if the grid lacks it.
  std::array<std::vector<double>, projection_axes.size()> planes;
  double total = 0;     ///< Of W over all cells.
  double negative = 0;  ///< Of max(-W, 0).
  double square = 0;    ///< Of W^2.
};

/// A projection as lines along one of its two axes.
struct ProjectedLines {
  ProjectedLines(const CellSums& sums, const std::array<Axis, 2>& axes, Axis along,
                 const Grid& grid)
      : values(sums.planes[projection_of(axes[0], axes[1])]),
        length(grid[along].points),
        count(std::ssize(values) / length),
        stride(along == axes[1] ? 1 : count) {}

  [[nodiscard]] const double& at(Index line, Index point) const {
    return values[(stride == 1 ? line * length : line) + point * stride];
  }

  const std::vector<double>& values;
  Index length;
  Index count;
  Index stride;  ///< From one point to the next.
};

/// A variable of a result file: a function of time and of `axes`.
struct Quantity {
  std::string name;
  std::string long_name;
  std::vector<Axis> axes;

  /// At one time.
  [[nodiscard]] Index values_on(const Grid& grid) const {
    Index count = 1;
    for (const Axis axis : axes) count *= grid[axis].points;
    return count;
  }
};

/// The values of a list of quantities at some times.
struct Records {
  std::vector<double> times;
  std::vector<std::vector<double>> values;  ///< For each quantity; time is the slowest index.

  void reserve(Index rows, const std::vector<Quantity>& quantities, const Grid& grid) {
    values.resize(quantities.size());
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i].reserve(rows * quantities[i].values_on(grid));
  }

  void append(const Records& later) {
    times.insert(times.end(), later.times.begin(), later.times.end());
    values.resize(later.values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i].insert(values[i].end(), later.values[i].begin(), later.values[i].end());
    }
  }
};

}  // namespace wigner
