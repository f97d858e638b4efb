#pragma once

#include "core/expression/complex.hpp"
#include "core/mean_field.hpp"
#include "core/measurements.hpp"
#include "core/stored_cells.hpp"

namespace wigner {

/// The sum over the middle index of an array (outer, length, inner).
struct AxisSum {
  Index outer = 1;
  Index length = 1;
  Index inner = 1;
};

/// The size of the largest marginal that `project` forms.
Index marginal_cells(const Grid& grid);

/// The number of sums that `project` gathers.
Index projection_sums(const Grid& grid);

class FieldSolver;
namespace slabs {
class Slab;
}

/// W on a grid, in the memory of the host, of a GPU or of several processes. Cells are numbered in
/// the order of memory.
///
/// W is `unit` times what a cell holds. In double precision the unit is 1. In single it is a power
/// of two that keeps the cells near 1, since W in SI units is far beyond the range of a float.
class State : public StoredCells, public StateSource {
 public:
  State(const Grid& grid, Precision precision) : grid_(grid), precision_(precision) {}

  [[nodiscard]] const Grid& grid() const final { return grid_; }
  [[nodiscard]] Precision precision() const final { return precision_; }
  [[nodiscard]] double unit() const final { return unit_; }

  void fill(const Expression& w);

  /// W = the sum over the modes theta of modes(q, theta) exp(i theta (p - p_min)). The largest
  /// must be near 1. For W to be real, the value at -theta must be the conjugate of that at theta.
  void fill_from_modes(const ComplexExpression& modes);

  /// W = weight W + other_weight other, for a state of the same memory, grid and precision.
  void combine(double weight, const State& other, double other_weight);
  void scale(double factor) { combine(factor, *this, 0); }

  /// Takes the cells of such a state, and with them this unit.
  void assign(const State& other, double unit);

  /// Gives up W, and makes ready for `write` to bring values whose mean size is about this.
  void expect_size(double size);

  void write(Index first_cell, std::span<const double> values);
  void read(Index first_cell, std::span<double> values);
  void read_slab(Index x, std::span<double> values) final { read(x * std::ssize(values), values); }
  void copy_out(Index first_cell, Index count, void* destination) final;
  virtual CellSums project() = 0;

  /// The integral of the product with a state of the same memory, grid and precision.
  double overlap(const State& other);

  /// Another state, of doubles, that is shared among the same processes.
  [[nodiscard]] virtual std::unique_ptr<State> make_in_main_memory(const Grid& grid) const;

 private:
  friend class slabs::Slab;

  // These know nothing of the unit.

  /// Sets the cells to factor w, and returns the sum of |w|.
  virtual double fill_cells(const Expression& w, double factor) = 0;
  virtual void fill_cells_from_modes(const ComplexExpression& modes) = 0;
  virtual void combine_cells(double weight, const State& other, double other_weight) = 0;
  virtual void write_bytes(std::size_t first, std::size_t count, const void* source) = 0;
  virtual void read_bytes(std::size_t first, std::size_t count, void* destination) = 0;

  /// In parts, which add up to it.
  virtual std::vector<double> sum_products(const State& other) = 0;

  void require_cells(Index first_cell, Index count) const;

  Grid grid_;
  Precision precision_;
  double unit_ = 1;
};

/// Memory that a state does not own.
struct BorrowedMemory {
  void* cells = nullptr;
  double* marginal = nullptr;  ///< For `marginal_cells` values.
};

/// A state whose cells this process holds.
class LocalState : public State {
 public:
  using State::State;

  /// An address in the memory that holds it.
  [[nodiscard]] void* cells() const { return cells_; }
  void move_to(void* cells) { cells_ = cells; }

  CellSums project() final;

  /// The state must outlive it. The time is the first for which it is needed.
  virtual std::shared_ptr<FieldSolver> make_field_solver(const MeanField& field,
                                                         const FieldGrid& points, double time) = 0;

  /// Set if it is a slab, for the density of a mean field.
  std::function<void(std::span<double>)> sum_over_processes;

 protected:
  /// `sum_planes` gives the sums of W, of max(-W, 0) and of W^2.
  static constexpr Index sums_of_a_plane = 3;
  friend Index projection_sums(const Grid& grid);

 private:
  /// Starts the gathered sums with those over each momentum plane, as (kind of sum, plane).
  virtual void sum_planes() = 0;

  /// Sums the state over one axis and keeps the result. `sum_marginal` sums that over another,
  /// into the gathered sums from `first` on.
  virtual void form_marginal(const AxisSum& shape) = 0;
  virtual void sum_marginal(const AxisSum& shape, Index first) = 0;

  /// Waits for the `projection_sums` values.
  virtual const double* gathered_sums() = 0;

  void* cells_ = nullptr;
};

inline void* cells_of_local(const State& state) {
  return dynamic_cast<const LocalState&>(state).cells();
}

using States = std::vector<std::shared_ptr<State>>;

}  // namespace wigner
