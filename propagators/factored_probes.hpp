#pragma once

#include "core/measurements.hpp"

namespace wigner {

/// Probes as sums of terms f(x, y, t) g, so that each distinct integrand g is summed over each
/// momentum plane only once. The plane sums form a table with a column for each integrand and a
/// last one for W^2, and each term weighs one column over (x, y).
struct FactoredProbes {
  struct Term {
    std::size_t probe;  ///< `probe_count` stands for the integral of W^2.
    Expression weight;
    std::size_t column;
  };

  explicit FactoredProbes(const Probes& routine, const OccasionalProbes& occasional = {});

  [[nodiscard]] std::size_t columns() const { return integrands.size() + 1; }
  [[nodiscard]] std::vector<Expression> weights() const;

  /// From the sum of each term over the cells, which hold W in this unit. Unless the record is
  /// full, only the routine terms count.
  [[nodiscard]] Sums assemble(Step step, bool is_full, std::span<const double> term_sums,
                              double cell_volume, double unit) const;

  std::size_t probe_count;

  /// Functions of (p_x, p_y, t), but for a probe that does not separate, which stands here whole.
  std::vector<Expression> integrands;
  std::vector<Term> terms;

  // Every record needs this many of the first of each. The rest serve the occasional probes.
  std::size_t routine_probes;
  std::size_t routine_integrands = 0;
  std::size_t routine_terms = 0;
  Step steps_between_full_records;
};

}  // namespace wigner
