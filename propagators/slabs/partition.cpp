#include "propagators/slabs/partition.hpp"

#include <algorithm>

#include "propagators/state.hpp"

namespace wigner::slabs {

bool can_split(const Grid& grid, int processes, bool is_on_cpu) {
  return std::min(grid[Axis::x].points, grid[Axis::p_x].points / 2) >= processes &&
         (grid.has(Axis::y) ? grid[Axis::y].points >= processes : is_on_cpu);
}

Grid Partition::slab_of(int process, Axis split) const {
  Grid part = grid;
  AxisGrid& axis = part[split];
  const Index whole = axis.points;
  if (split == Axis::x) {
    axis.part = {whole, process, count};
    axis.points = ceil_div(whole - process, count);
    return part;
  }
  // `fused` packs neighbours on p_x in pairs. The first processes take what is left over.
  const Index unit = split == Axis::p_x && whole % 2 == 0 ? 2 : 1;
  const auto start_of = [&, units = whole / unit](Index number) {
    return unit * (number * (units / count) + std::min(number, units % count));
  };
  axis.part = {whole, start_of(process), 1};
  axis.points = start_of(process + 1) - start_of(process);
  return part;
}

std::size_t Partition::row_bytes_of(int process, Axis split) const {
  const Grid part = slab_of(process, split);
  return part.cells() / part[Axis::x].points * real_bytes(precision);
}

std::size_t Partition::widest_row_bytes() const {
  return std::max(grid.has(Axis::y) ? row_bytes(Axis::y) : 0, row_bytes(Axis::p_x));
}

/// While the ith rows are exchanged, all that has come so far must end before the own one starts.
std::size_t Partition::gap_bytes() const {
  constexpr Index alignment = 256;
  const auto own = static_cast<Index>(row_bytes());
  const auto other = static_cast<Index>(widest_row_bytes());
  Index gap = marginal_cells(slab(Axis::x)) * Index{sizeof(double)};
  for (Index row = 0; row < rows(); ++row)
    gap = std::max(gap, std::min((row + 1) * count, grid[Axis::x].points) * other - row * own);
  return ceil_div(gap, alignment) * alignment;
}

std::size_t Partition::memory_bytes() const {
  return std::max(gap_bytes() + rows() * row_bytes(), grid[Axis::x].points * widest_row_bytes());
}

double Partition::bytes_sent(Axis split) const {
  return static_cast<double>(rows() * (row_bytes() - row_bytes(split)));
}

}  // namespace wigner::slabs
