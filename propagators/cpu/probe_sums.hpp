#pragma once

#include "core/expression/evaluator.hpp"
#include "propagators/cpu/fftw_transform.hpp"
#include "propagators/factored_probes.hpp"
#include "propagators/fft_layout.hpp"

namespace wigner::cpu {

/// Sums the probes' terms over the state, plane by plane, in an order that no thread count changes.
class ProbeSums {
 public:
  ProbeSums(const FactoredProbes& probes, const Grid& grid);

  /// Unless the record is full, the sums of the occasional terms have no meaning.
  void begin(double time, bool is_full);

  // Either takes the momentum plane at the `plane`th (x, y). The `threads_for_a_pass` may add
  // planes at once.

  template <class Real>
  void add_plane(Index plane, const Real* values);

  /// From its real transform over the number of its cells, by Parseval's theorem. That serves
  /// unless an integrand depends on the position.
  void add_spectrum(Index plane, const std::complex<double>* spectrum);
  [[nodiscard]] bool takes_spectra() const { return evaluated_columns_.empty(); }

  /// Appends the sum of each term, once every plane has been added.
  void finish(std::vector<double>& records);

 private:
  /// The transform of a tabulated integrand, with each mode counted as often as it stands in the
  /// whole spectrum. A function of p_x plus one of p_y has modes in row 0 and in column 0 only.
  struct Spectrum {
    bool is_marginal;
    std::vector<std::complex<double>> modes;
  };

  void tabulate();
  double& sum_of(std::size_t column, Index plane) { return plane_sums_[column * planes_ + plane]; }

  const FactoredProbes& probes_;
  Grid grid_;
  Index planes_;
  Index plane_size_;
  FftLayout layout_;
  double time_ = 0;
  double time_of_weights_ = 0;
  std::size_t wanted_integrands_ = 0;

  // Integrands of the momenta alone are tabulated. The others are evaluated on every plane.
  std::vector<std::size_t> tabulated_columns_;
  std::vector<std::size_t> evaluated_columns_;
  LineEvaluator tabulator_;
  bool tables_depend_on_time_ = false;
  std::vector<double> tables_;
  FftwTransform<double> transform_;
  std::vector<Spectrum> spectra_;
  std::vector<LineEvaluator> evaluators_;

  LineEvaluator weights_;
  std::vector<double> plane_sums_;  ///< (column, plane)
};

}  // namespace wigner::cpu
