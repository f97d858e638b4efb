#pragma once

#include "propagators/propagator.hpp"
#include "propagators/slabs/partition.hpp"
#include "propagators/slabs/transport.hpp"

namespace wigner::slabs {

/// The part of a state that this process holds. All processes make each call together, and all but
/// `exchange` first bring it to the split along x. It knows nothing of the unit.
class Slab {
 public:
  Slab(const Grid& grid, Precision precision, Backend own, Transport& transport);

  const Partition partition;
  const Backend backend;

  /// A state on this part of the grid, whose cells start where those of the split do.
  [[nodiscard]] std::unique_ptr<LocalState> view(Axis split, const Grid& part) const;
  [[nodiscard]] Processes& processes() const { return transport_.processes; }

  /// What is done to the rows on their way out of the split along x, or into it. It takes a piece
  /// of so many at a time, while others are exchanged.
  struct RowWork {
    Index rows = 0;
    std::function<void(void* cells)> apply;
  };
  void exchange(Axis to, const RowWork& work = {0, nullptr});

  // As in State. Sums are over all processes, and only the first needs a buffer.

  double fill(const Expression& w, double factor);
  void fill_from_modes(const ComplexExpression& modes);
  void combine(double weight, Slab& other, double other_weight);
  double sum_products(Slab& other);
  CellSums project();  ///< Without the projection of one degree of freedom, which is the state.
  /// From the buffer or into it. Bytes count as in the whole state.
  void transfer(std::size_t first, Bytes buffer, bool writes);

 private:
  LocalState& along_x();
  [[nodiscard]] std::byte* start_of(Axis split) const;
  void exchange_row(Index row, Axis other, bool leaves_x);
  [[nodiscard]] gpu::Memory allocate(std::size_t bytes) const;

  Transport& transport_;
  std::size_t gap_bytes_;
  gpu::Memory memory_;
  gpu::Memory packed_row_;  ///< For the split along p_x.
  std::unique_ptr<LocalState> along_x_;
  Axis split_ = Axis::x;
};

}  // namespace wigner::slabs
