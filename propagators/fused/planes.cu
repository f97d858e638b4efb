// The half kicks on either side of a whole step, and the sums between them, in one pass over the
// state. A block holds one momentum plane in shared memory:
//
//     S = h F[W],   the sums from S,   W <- F^-1[h S]
//
// Generated: column_groups, column_strands, column_twiddles, resident_blocks, shared_bytes.

#include "propagators/fused/factors.cuh"
#include "propagators/fused/sums.cuh"

namespace wigner::kernels {

using Column = Line<column_groups, column_strands, column_twiddles>;

/// The lines z of row.cuh. Between the functions that work on it, the caller puts a barrier.
struct Plane {
  /// A real row that is not packed needs room for its imaginary part. The odd pitch spreads a
  /// column over the banks.
  Complex cells[2 * complex_rows][half_columns | 1];

  /// Mode k of a column ends up in row k.
  __forceinline__ auto slots_of_column(int column) {
    return [this, column](int group, int strand) -> Complex& {
      return cells[Column::mode(group, strand)][column];
    };
  }

  /// A strand's slots are the cells that it is untangled from, so it needs no barrier between.
  __forceinline__ auto slots_of_row(int k) {
    const int second = packs_rows || mirror_of(k) != k ? mirror_of(k) : rows + k / half_rows;
    return [this, k, second](int group, int strand) -> Complex& {
      constexpr int half = Row::groups / 2;
      const int row = group < half ? k : second;
      return cells[row][Row::point(strand, group % half)];
    };
  }

  __forceinline__ void load_columns(const Real* plane) {
    share_out<half_columns, Column::strands>([&](int column, int strand) {
      Column::Strand values;
#pragma unroll
      for (int j = 0; j < Column::groups; ++j) {
        const Real* const cell = plane + Column::point(strand, j) * columns + column;
        values[j] = {cell[0], cell[half_columns]};
      }
      Column::wide_forward(values, strand, slots_of_column(column));
    });
  }

  __forceinline__ void store_columns(Real* plane) {
    share_out<half_columns, Column::strands>([&](int column, int strand) {
      Column::Strand values;
      Column::wide_backward(values, strand, slots_of_column(column));
#pragma unroll
      for (int j = 0; j < Column::groups; ++j) {
        Real* const cell = plane + Column::point(strand, j) * columns + column;
        cell[0] = values[j].re;
        cell[half_columns] = values[j].im;
      }
    });
  }

  template <int Sign>
  __forceinline__ void narrow_columns() {
    share_out<half_columns, Column::groups>([&](int column, int group) {
      const auto slot = slots_of_column(column);
      Column::narrow<Sign>([&](int j) { return slot(group, j); },
                           [&](int j, Complex value) { slot(group, j) = value; });
    });
  }

  __forceinline__ void start_rows(PackedFactors packed) {
    share_out<complex_rows, Row::strands>([&](int k, int strand) {
      Row::Strand values;
      untangle(values, k, strand, [&](int row, int c) { return cells[row][c]; }, packed);
      Row::wide_forward(values, strand, slots_of_row(k));
    });
  }

  __forceinline__ void finish_rows(PackedFactors packed) {
    share_out<complex_rows, Row::strands>([&](int k, int strand) {
      Row::Strand values;
      Row::wide_backward(values, strand, slots_of_row(k));
      tangle(values, k, strand, [&](int row, int c, Complex z) { cells[row][c] = z; }, packed);
    });
  }
};

struct Shared {
  Plane plane;
  PlaneSums sums;
  Decays decays;
};
static_assert(sizeof(Shared) <= shared_bytes);

extern "C" __global__ void __launch_bounds__(threads, resident_blocks)
    change_planes(Given<PassArguments> given) {
  auto& shared = shared_memory<Shared>();
  Plane& plane = shared.plane;
  Real* const cells = given.state.cells + Offset{block_index()} * (rows * columns);

  plane.load_columns(cells);
  shared.decays.tabulate(given, block_index());
  __syncthreads();
  plane.narrow_columns<forward>();
  __syncthreads();
  plane.start_rows(shared.decays.of_packed_row(given.close));
  __syncthreads();
  RunningSums sums{};
  share_out<complex_rows, Row::groups>([&](int k, int group) {
    multiply_group(given, shared.decays, block_index(), k, group, plane.slots_of_row(k),
                   [&](Complex value, int mode) { shared.sums.look(given, sums, value, k, mode); });
  });
  shared.sums.gather(sums);
  __syncthreads();
  plane.finish_rows(shared.decays.of_packed_row(given.open));
  __syncthreads();
  plane.narrow_columns<backward>();
  __syncthreads();
  plane.store_columns(cells);
  if (given.record) shared.sums.record(given, block_index());
}

}  // namespace wigner::kernels
