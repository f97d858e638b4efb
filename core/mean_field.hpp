#pragma once

#include "core/expression/expression.hpp"
#include "core/grid.hpp"

namespace wigner {

/// A potential that is linear in the density n of the positions:
///
///     contact n  +  the integral of pair(r - r') n(r')  +  U,   laplacian U = -poisson (n - mean
///     n)
struct MeanField {
  Expression contact;  ///< Of the time, as `poisson` is.
  Expression pair;     ///< Of x and y, for the separation, and of the time.
  Expression poisson;

  [[nodiscard]] Expression sum() const { return contact + pair + poisson; }
};

/// The points on which a mean field is worked out. They go on beyond an axis that is not periodic,
/// so that no image of the density is felt where the field is sampled.
struct FieldGrid {
  // Fine points for each padded one. The error of a spline falls as the fourth power of its
  // spacing.
  static constexpr Index line_refinement = 32;
  static constexpr Index plane_refinement = 4;

  /// A kick samples it up to hbar/2 times the wave numbers of the momenta beyond the box. A
  /// classical one has an hbar of 0.
  FieldGrid(const Grid& given, double hbar);
  FieldGrid() = default;

  /// The field as a function of the positions, by a spline through the fine points. It counts as a
  /// function of the time, so that nothing keeps its values. Until it is `bound`, it is 0.
  [[nodiscard]] Expression field() const;

  Grid grid;
  std::array<Index, 2> padded{1, 1};  ///< With the spacing of the grid.
  std::array<Index, 2> fine{1, 1};    ///< Over the same length.
  Pair reach{};
};

/// With the coefficients of the field at this address, in the memory of whoever evaluates it.
Expression bound(const Expression& expression, const double* coefficients);

}  // namespace wigner
