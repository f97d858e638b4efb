#include "physics/description.hpp"

#include <complex>

namespace wigner {

bool is_positive_definite(const AxisMatrix& covariance, const Grid& grid, double hbar,
                          double field) {
  PerAxis<PerAxis<std::complex<double>>> matrix;
  const auto add_commutator = [&](Axis a, Axis b, double value) {
    matrix[a][b] += std::complex(0.0, value / 2);
    matrix[b][a] -= std::complex(0.0, value / 2);
  };
  for (const auto& [index, q, p] : grid.freedoms()) add_commutator(q, p, hbar);
  add_commutator(Axis::p_x, Axis::p_y, hbar * field);
  for (const Axis a : all_axes) {
    for (const Axis b : all_axes) matrix[a][b] += covariance[a][b];
  }
  for (const Axis k : grid.axes()) {
    if (!(matrix[k][k].real() > 1e-14 * covariance[k][k])) return false;
    const PerAxis<std::complex<double>> row = matrix[k];
    for (const Axis a : all_axes) {
      for (const Axis b : all_axes) matrix[a][b] -= std::conj(row[a]) * (row[b] / row[k].real());
    }
  }
  return true;
}

Expression Description::all_terms() const {
  Expression sum = hamiltonian.sum() + environment.absorption;
  const auto add = [&](const Expression& term) {
    if (!term.variables().empty()) sum = sum + term;
  };
  std::ranges::for_each(environment.diffusion.values, add);
  std::ranges::for_each(environment.friction, add);
  for (const auto& [key, function, rate] : environment.jumps) add(function.re + function.im + rate);
  // A pair potential is a function of the separation, so only its time counts.
  if (mean_field) add(substitute(mean_field->sum(), {{Variable::x, 0}, {Variable::y, 0}}));
  return sum;
}

}  // namespace wigner
