#pragma once

#include <span>
#include <vector>

#include "core/expression/complex.hpp"
#include "core/measurements.hpp"
#include "propagators/real.hpp"

namespace wigner {

/// The sum over the middle index of an array (outer, length, inner).
struct AxisSum {
  Index outer = 1;
  Index length = 1;
  Index inner = 1;
};

/// The size of the largest marginal that `project` forms.
Index marginal_cells(const Grid& grid);

/// W on a grid, in the memory of the host or of a GPU. Cells are numbered in the order of memory.
class State {
 public:
  explicit State(const Grid& grid) : grid_(grid) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  virtual ~State() = default;

  [[nodiscard]] const Grid& grid() const { return grid_; }

  /// An address in the memory that holds it.
  [[nodiscard]] virtual Real* cells() const = 0;

  virtual void fill(const Expression& w) = 0;

  /// W = the sum over the modes theta of modes(q, theta) exp(i theta (p - p_min)).
  /// For W to be real, the value at -theta must be the conjugate of that at theta.
  virtual void fill_from_modes(const ComplexExpression& modes) = 0;

  /// W = weight W + other_weight other, for a state in the same memory and on the same grid.
  virtual void combine(double weight, const State& other, double other_weight) = 0;
  void scale(double factor) { combine(factor, *this, 0); }

  void write(Index first_cell, std::span<const Real> values);
  void read(Index first_cell, std::span<Real> values);
  CellSums project();

 protected:
  /// `sum_planes` gives the sums of W, of max(-W, 0) and of W^2.
  static constexpr Index sums_of_a_plane = 3;

 private:
  virtual void write_cells(Index first_cell, std::span<const Real> values) = 0;
  virtual void read_cells(Index first_cell, std::span<Real> values) = 0;

  /// Sums over each momentum plane, as (kind of sum, plane).
  virtual std::vector<double> sum_planes() = 0;

  /// Sums the state over one axis and keeps the result, for `sum_marginal` to sum over another.
  virtual void form_marginal(const AxisSum& shape) = 0;
  virtual std::vector<double> sum_marginal(const AxisSum& shape) = 0;

  void require_cells(Index first_cell, std::size_t count) const;

  Grid grid_;
};

}  // namespace wigner
