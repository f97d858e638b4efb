#include "propagators/slabs/slab.hpp"

#include <numeric>

#include "propagators/cpu/fftw_transform.hpp"

namespace wigner::slabs {

Slab::Slab(const Grid& grid, Precision precision, Backend own, Transport& transport)
    : partition{grid, precision, transport.processes.rank, transport.processes.count},
      backend(std::move(own)),
      transport_(transport),
      gap_bytes_(partition.gap_bytes()),
      memory_(allocate(partition.memory_bytes())),
      along_x_(view(Axis::x, partition.slab(Axis::x))) {}

gpu::Memory Slab::allocate(std::size_t bytes) const {
  if (transport_.device != nullptr) return transport_.device->allocate(bytes);
  return {cpu::allocate_aligned(bytes), cpu::FftwDeleter{}};
}

std::byte* Slab::start_of(Axis split) const {
  return static_cast<std::byte*>(memory_.get()) + (split == Axis::x ? gap_bytes_ : 0);
}

std::unique_ptr<LocalState> Slab::view(Axis split, const Grid& part) const {
  std::unique_ptr<LocalState> state = backend.make_view(
      part, partition.precision, {start_of(split), static_cast<double*>(memory_.get())});
  state->sum_over_processes = std::bind_front(&Processes::sum, &processes());
  return state;
}

void Slab::exchange(Axis to, const RowWork& work) {
  if (to == split_) return;
  if (to != Axis::x && split_ != Axis::x) exchange(Axis::x);
  const Index most_rows = ceil_div(partition.grid[Axis::x].points, partition.count);
  const Index piece = work.apply ? work.rows : most_rows;
  const auto work_from = [&](Index row) {
    if (work.apply && row < partition.rows())
      work.apply(start_of(Axis::x) + row * partition.row_bytes());
  };
  gpu::CopyQueue& queue = *transport_.queue;
  if (split_ == Axis::x) {
    work_from(0);
    for (Index row = 0; row < most_rows; ++row) {
      if (row % piece == 0) {
        queue.follow_kernels();
        work_from(row + piece);
      }
      exchange_row(row, to, true);
    }
    queue.precede_kernels();
  } else {
    queue.follow_kernels();
    for (Index row = most_rows; row-- > 0;) {
      exchange_row(row, split_, false);
      if (row % piece != 0) continue;
      queue.precede_kernels();
      work_from(row);
    }
  }
  split_ = to;
}

void Slab::exchange_row(Index row, Axis other, bool leaves_x) {
  const auto& [grid, precision, rank, count] = partition;
  const bool has_row = row < partition.rows();
  const bool is_packed = other == Axis::p_x && grid.has(Axis::y);  // Or each run is contiguous.
  if (is_packed && !packed_row_) packed_row_ = allocate(partition.row_bytes());
  std::byte* const cells = start_of(Axis::x) + row * partition.row_bytes();
  std::byte* const contiguous = is_packed ? static_cast<std::byte*>(packed_row_.get()) : cells;

  std::vector<Bytes> of_row(count);
  std::vector<Bytes> of_slab(count);
  const std::size_t own_bytes = partition.row_bytes(other);
  std::size_t offset = 0;
  for (int process = 0; process < count; ++process) {
    if (has_row) of_row[process] = {contiguous + offset, partition.row_bytes_of(process, other)};
    offset += of_row[process].count;
    if (const Index x = row * count + process; x < grid[Axis::x].points)
      of_slab[process] = {start_of(other) + x * own_bytes, own_bytes};
  }
  const auto pack_or_unpack = [&] {
    if (!is_packed || !has_row) return;
    const std::size_t planes = grid[Axis::y].points;
    for (const auto [address, bytes] : of_row) {
      const gpu::CopyQueue::Rows packed{address, bytes / planes};
      const gpu::CopyQueue::Rows apart{cells + (address - contiguous) / planes, offset / planes};
      transport_.queue->copy(leaves_x ? packed : apart, leaves_x ? apart : packed, packed.pitch,
                             planes);
    }
  };
  if (leaves_x) {
    pack_or_unpack();
    transport_.all_to_all(of_row, of_slab);
  } else {
    transport_.all_to_all(of_slab, of_row);
    pack_or_unpack();
  }
}

LocalState& Slab::along_x() {
  exchange(Axis::x);
  return *along_x_;
}

double Slab::fill(const Expression& w, double factor) {
  split_ = Axis::x;
  double size = static_cast<State&>(*along_x_).fill_cells(w, factor);
  processes().sum({&size, 1});
  return size;
}

void Slab::fill_from_modes(const ComplexExpression& modes) {
  split_ = Axis::x;
  along_x_->fill_from_modes(modes);
}

void Slab::combine(double weight, Slab& other, double other_weight) {
  State& own = along_x();
  own.combine_cells(weight, other.along_x(), other_weight);
}

double Slab::sum_products(Slab& other) {
  State& own = along_x();
  const std::vector<double> sums = own.sum_products(other.along_x());
  double sum = std::accumulate(sums.begin(), sums.end(), 0.0);
  processes().sum({&sum, 1});
  return sum;
}

CellSums Slab::project() {
  const Grid& grid = partition.grid;
  CellSums sums = along_x().project();
  for (const auto& [first, second] : projections_on(grid)) {
    std::vector<double>& plane = sums.planes[projection_of(first, second)];
    if (!grid.has(Axis::y)) {
      plane.clear();
      break;
    }
    if (first == Axis::x) {
      const Index length = grid[second].points;
      const std::vector<double> own =
          std::exchange(plane, std::vector<double>(grid[first].points * length));
      for (Index row = 0; row < partition.rows(); ++row)
        std::copy_n(&own[row * length], length,
                    &plane[(row * partition.count + partition.rank) * length]);
    }
    processes().sum(plane);
  }
  std::array totals{sums.total, sums.negative, sums.square};
  processes().sum(totals);
  return {std::move(sums.planes), totals[0], totals[1], totals[2]};
}

void Slab::transfer(std::size_t first, Bytes buffer, bool writes) {
  constexpr std::size_t most_bytes = 8 << 20;
  State& own = along_x();
  const std::size_t row_bytes = partition.row_bytes();
  std::vector<std::byte> on_the_way;
  for (std::size_t done = 0, bytes = 0; done < buffer.count; done += bytes) {
    const std::size_t x = (first + done) / row_bytes;
    const std::size_t in_row = (first + done) % row_bytes;
    bytes = std::min({buffer.count - done, row_bytes - in_row, most_bytes});
    const auto owner = static_cast<int>(x % partition.count);
    const auto move = [&](std::byte* address) {
      const std::size_t place = x / partition.count * row_bytes + in_row;
      writes ? own.write_bytes(place, bytes, address) : own.read_bytes(place, bytes, address);
    };
    if (partition.rank == 0 && owner == 0) {
      move(buffer.address + done);
    } else if (partition.rank == 0) {
      (processes().*(writes ? &Processes::send : &Processes::receive))(
          owner, {buffer.address + done, bytes});
    } else if (partition.rank == owner) {
      on_the_way.resize(bytes);
      if (writes) processes().receive(0, {on_the_way.data(), bytes});
      move(on_the_way.data());
      if (!writes) processes().send(0, {on_the_way.data(), bytes});
    }
  }
}

}  // namespace wigner::slabs
