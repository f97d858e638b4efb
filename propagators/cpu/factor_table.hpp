#pragma once

#include "core/expression/evaluator.hpp"
#include "core/scheme.hpp"
#include "propagators/cpu/fftw_transform.hpp"

namespace wigner::cpu {

/// The number of a stage's slices along each axis that have factors of their own. FftLayout share
/// theirs along any axis that the stage does not depend on, so a drift's table is tiny, and a
/// kick's as large as the state.
GridIndex distinct_slices(const Multiply& stage, const Grid& grid);

/// The factors exp(i phase - damping) of a stage.
template <class Real>
class FactorTable {
 public:
  using Complex = std::complex<Real>;

  /// The table holds each factor less this. Those of the low modes are close to 1, and rounded to
  /// floats as they are, they would err alike at every step.
  static constexpr double offset = std::is_same_v<Real, float> ? 1 : 0;

  /// `modes` has the extents of a slice's spectrum.
  FactorTable(const Multiply& stage, const Grid& grid, const GridIndex& modes);

  /// Works the table out, unless it already holds for this time.
  void update(double time);

  /// One factor for each mode of this slice.
  [[nodiscard]] const Complex* of_slice(Index slice) const {
    return factors_.data() + distinct_of_slice_[slice] * modes_;
  }

 private:
  AxisRange spectral_;
  Index modes_;
  Index line_length_;
  bool depends_on_time_;
  GridIndex extents_;  ///< Of the distinct slices.
  std::vector<std::uint32_t> distinct_of_slice_;
  std::vector<LineEvaluator> evaluators_;
  AlignedArray<Complex> factors_;
  std::optional<double> time_;
};

}  // namespace wigner::cpu
