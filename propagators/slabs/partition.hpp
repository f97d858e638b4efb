#pragma once

// A state is split along x, y or p_x, and the part of one process is a state on a grid of its own.
//
// Along x a process has every Nth point, and along the others a run of points. A row is all the
// cells at one x. The ith rows of all processes are then neighbours in x, so one all-to-all turns
// them into a contiguous part of a slab along y, and that can take the place of the rows before.

#include "core/grid.hpp"
#include "core/precision.hpp"

namespace wigner::slabs {

/// Whether so many processes share this grid: if each gets a part of it. With one degree of
/// freedom only those on the CPU do, as one GPU takes a step in less time than an exchange would.
bool can_split(const Grid& grid, int processes, bool is_on_cpu);

struct Partition {
  Grid grid;
  Precision precision = Precision::float64;
  int rank = 0;
  int count = 1;

  [[nodiscard]] Grid slab_of(int process, Axis split) const;
  [[nodiscard]] Grid slab(Axis split) const { return slab_of(rank, split); }

  [[nodiscard]] Index rows() const { return slab(Axis::x)[Axis::x].points; }
  /// The bytes at one x, in the slab of a process.
  [[nodiscard]] std::size_t row_bytes(Axis split = Axis::x) const {
    return row_bytes_of(rank, split);
  }
  [[nodiscard]] std::size_t row_bytes_of(int process, Axis split) const;

  /// Slabs along y and p_x start where the memory does, and that along x so many bytes later. The
  /// gap also holds the marginals of `project`.
  [[nodiscard]] std::size_t gap_bytes() const;
  [[nodiscard]] std::size_t memory_bytes() const;

  /// What this process sends to others, on the way from x to this split.
  [[nodiscard]] double bytes_sent(Axis split) const;

  /// Of the slabs along y and along p_x.
  [[nodiscard]] std::size_t widest_row_bytes() const;
};

}  // namespace wigner::slabs
