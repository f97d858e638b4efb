#pragma once

#include <optional>
#include <vector>

#include "core/expression/evaluator.hpp"
#include "core/scheme.hpp"
#include "propagators/cpu/fftw_transform.hpp"
#include "propagators/sheets.hpp"

namespace wigner::cpu {

/// The factors exp(i phase - damping) of a stage. Sheets share theirs along any axis that the
/// stage does not depend on, so a drift's table is tiny, and a kick's as large as the state.
class FactorTable {
 public:
  FactorTable(const Multiply& stage, const Grid& grid);

  static double bytes(const Multiply& stage, const Grid& grid);

  /// Works the table out, unless it already holds for this time.
  void update(double time);

  /// One factor for each mode of this sheet.
  [[nodiscard]] const Complex* of_sheet(Index sheet) const;

 private:
  Sheets sheets_;
  AxisRange spectral_;
  bool depends_on_time_;
  GridIndex extents_;  ///< Of the distinct sheets.
  std::vector<LineEvaluator> evaluators_;
  AlignedArray<Complex> factors_;
  std::optional<double> time_;
};

}  // namespace wigner::cpu
