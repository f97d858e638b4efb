#pragma once

#include <vector>

#include "core/expression/evaluator.hpp"
#include "propagators/factored_probes.hpp"
#include "propagators/real.hpp"

namespace wigner::cpu {

/// Sums the probes' terms over the state, plane by plane, in an order that no thread count changes.
class ProbeSums {
 public:
  ProbeSums(const FactoredProbes& probes, const Grid& grid);

  void begin(double time);

  /// Takes the momentum plane at the `plane`th (x, y). Threads may add different planes at once.
  void add_plane(Index plane, const Real* values);

  /// Appends the sum of each term, once every plane has been added.
  void finish(std::vector<double>& records);

 private:
  const FactoredProbes& probes_;
  Grid grid_;
  double time_ = 0;

  // Integrands of the momenta alone are tabulated. The others are evaluated on every plane.
  std::vector<std::size_t> tabulated_columns_;
  std::vector<std::size_t> evaluated_columns_;
  LineEvaluator tabulator_;
  std::vector<double> tables_;
  std::vector<LineEvaluator> evaluators_;

  LineEvaluator weights_;
  std::vector<double> plane_sums_;  ///< (column, plane)
};

}  // namespace wigner::cpu
