#pragma once

// A momentum plane in shared memory, as the lines z of row.cuh.
//
// One block holds it if it can. Otherwise the blocks of a cluster do: each has some of the columns
// while those are transformed, and then some of the rows.
//
// Generated: column_groups, column_sequences, column_twiddles, cluster (its number of blocks).

#include "propagators/fused/row.cuh"

namespace wigner::kernels {

using Column = Line<column_groups, column_sequences, column_twiddles>;

constexpr int own_columns = (half_columns + cluster - 1) / cluster;
constexpr int own_rows = (complex_rows + cluster - 1) / cluster;

__forceinline__ int rank_in_cluster() { return static_cast<int>(blockIdx.x % cluster); }

__forceinline__ void wait_for_cluster() {
  if constexpr (cluster == 1) {
    __syncthreads();
  } else {
    cluster_barrier();
  }
}

/// Calls work(line, part) for this thread's share of the block's share of `Lines`.
template <int Lines, int Parts, class Work>
__forceinline__ void share_out_own(Work work) {
  constexpr int own = (Lines + cluster - 1) / cluster;
  share_out<own, Parts>([&](int line, int part) {
    line += rank_in_cluster() * own;
    if (Lines % cluster == 0 || line < Lines) work(line, part);
  });
}

/// Between any two of its public functions, the caller puts a barrier. It must be the cluster's
/// after `finish_columns` and before `unfinish_columns`.
class Plane {
  /// Odd, which spreads a column over the banks.
  static constexpr int pitch = half_columns | 1;
  static constexpr int column_pitch = cluster == 1 ? pitch : own_columns;
  static constexpr int cells_of_rows = 2 * own_rows * pitch;
  static constexpr int cells_of_columns = rows * column_pitch;
  Complex cells_[cells_of_rows > cells_of_columns ? cells_of_rows : cells_of_columns];

  /// z[row][c], in the block that has it for the rows.
  __forceinline__ Complex& among_rows(int row, int c) {
    if constexpr (cluster == 1) return cells_[row * pitch + c];
    const bool second = row >= complex_rows;
    const unsigned k = second ? (rows - row) % half_rows : row;
    return in_block(k / own_rows, cells_[(k % own_rows + (second ? own_rows : 0)) * pitch + c]);
  }

  /// In a cluster the results go where other values lie, so all are read before any is written.
  template <int Sign, class From, class To>
  __forceinline__ void second_round_of_columns(From from, To to) {
    if constexpr (cluster == 1) {
      share_out<half_columns, Column::groups>([&](int c, int group) {
        Column::second<Sign>([&](int j) { return from(c, group, j); },
                             [&](int j, Complex value) { to(c, group, j) = value; });
      });
    } else {
      constexpr int items = own_columns * Column::groups;
      constexpr int rounds = (items + threads - 1) / threads;
      Column::Group held[rounds]{};
      const auto in_each_round = [&](auto work) {
#pragma unroll
        for (int round = 0; round < rounds; ++round) {
          const unsigned item = round * threads + thread_index();
          const int c = rank_in_cluster() * own_columns + item % own_columns;
          const bool exists = (items % threads == 0 || item < items) &&
                              (half_columns % cluster == 0 || c < half_columns);
          if (exists) work(held[round], c, item / own_columns);
        }
      };
      in_each_round([&](Column::Group& values, int c, int group) {
        Column::second<Sign>([&](int j) { return from(c, group, j); },
                             [&](int j, Complex value) { values[j] = value; });
      });
      cluster_barrier();
      in_each_round([&](Column::Group& values, int c, int group) {
#pragma unroll
        for (int j = 0; j < Column::sequences; ++j) to(c, group, j) = values[j];
      });
    }
  }

 public:
  /// In a single block, mode k of a column ends up in row k, so nothing has to move.
  __forceinline__ auto slots_of_column(int column) {
    return [this, own = column - rank_in_cluster() * own_columns](int group,
                                                                  int sequence) -> Complex& {
      return cells_[Column::mode(group, sequence) * column_pitch + own];
    };
  }

  /// The complex row k lies in two rows of z. One with no mirror gets a spare second row.
  __forceinline__ Complex& in_row(int k, bool second, int c) {
    const int first_row = k - rank_in_cluster() * own_rows;
    const int in_one_block = has_mirror(k) ? mirror_of(k) : rows + k / half_rows;
    const int second_row = cluster == 1 ? in_one_block : first_row + own_rows;
    return cells_[(second ? second_row : first_row) * pitch + c];
  }

  /// A sequence's slots are the cells that it is unpacked from, so it needs no barrier between.
  __forceinline__ auto slots_of_row(int k) {
    return [this, k](int group, int sequence) -> Complex& {
      constexpr int half = Row::groups / 2;
      return in_row(k, group >= half, Row::point(sequence, group % half));
    };
  }

  __forceinline__ void load_columns(const Real* plane) {
    share_out_own<half_columns, Column::sequences>([&](int column, int sequence) {
      Column::Sequence values{};
#pragma unroll
      for (int j = 0; j < Column::groups; ++j) {
        const Real* const cell = plane + Column::point(sequence, j) * columns + column;
        values[j] = {cell[0], cell[half_columns]};
      }
      Column::first_forward(values, sequence, slots_of_column(column));
    });
  }

  __forceinline__ void store_columns(Real* plane) {
    share_out_own<half_columns, Column::sequences>([&](int column, int sequence) {
      Column::Sequence values{};
      Column::first_backward(values, sequence, slots_of_column(column));
#pragma unroll
      for (int j = 0; j < Column::groups; ++j) {
        Real* const cell = plane + Column::point(sequence, j) * columns + column;
        cell[0] = values[j].re;
        cell[half_columns] = values[j].im;
      }
    });
  }

  __forceinline__ void finish_columns() {
    second_round_of_columns<forward>(
        [&](int c, int group, int j) -> Complex& { return slots_of_column(c)(group, j); },
        [&](int c, int group, int j) -> Complex& { return among_rows(Column::mode(group, j), c); });
  }

  __forceinline__ void unfinish_columns() {
    second_round_of_columns<backward>(
        [&](int c, int group, int j) -> Complex& { return among_rows(Column::mode(group, j), c); },
        [&](int c, int group, int j) -> Complex& { return slots_of_column(c)(group, j); });
  }

  /// With change(values, k, sequence) for each sequence, before its transform.
  template <class Change>
  __forceinline__ void unpack_rows(PackedDecays packed, Change change) {
    share_out_own<complex_rows, Row::sequences>([&](int k, int sequence) {
      Row::Sequence values{};
      unpack(
          values, k, sequence,
          [&](bool mirror, int c) { return in_row(k, mirror && has_mirror(k), c); }, packed);
      change(values, k, sequence);
      Row::first_forward(values, sequence, slots_of_row(k));
    });
  }

  __forceinline__ void pack_rows(PackedDecays packed) {
    share_out_own<complex_rows, Row::sequences>([&](int k, int sequence) {
      Row::Sequence values{};
      Row::first_backward(values, sequence, slots_of_row(k));
      pack(
          values, k, sequence, [&](bool mirror, int c, Complex z) { in_row(k, mirror, c) = z; },
          packed);
    });
  }
};

}  // namespace wigner::kernels
