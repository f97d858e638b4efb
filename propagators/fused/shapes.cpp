#include "propagators/fused/shapes.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "propagators/gpu/arguments.hpp"

namespace wigner::fused {

Index knob(const char* name, Index usual) {
  const char* value = std::getenv(name);
  return value ? std::atol(value) : usual;
}

namespace {

constexpr Index warp = kernels::warp_size;

/// The driver keeps this much of a multiprocessor's shared memory for each block.
constexpr std::size_t reserved_shared_bytes = 1024;

/// The most nearly equal factors with `groups` a multiple of `step`; the groups are the more.
Split balanced_split(Index length, Index step) {
  Split best{length, 1};
  for (Index groups = length; groups >= step; groups -= step) {
    if (length % groups != 0) continue;
    const Split split{groups, length / groups};
    if (std::max(split.groups, split.strands) < std::max(best.groups, best.strands)) best = split;
  }
  return best;
}

/// The registers that the values of a round take in one thread.
Index value_registers(Split split, Precision precision) {
  return std::max(split.groups, split.strands) *
         static_cast<Index>(complex_bytes(precision) / sizeof(float));
}

/// The blocks that fit a multiprocessor, if each thread has these registers. Warps go to four
/// schedulers, each with a quarter of the registers.
Index blocks_that_fit(Index threads, Index registers, std::size_t shared_bytes,
                      const gpu::DeviceInfo& card) {
  constexpr Index schedulers = 4;
  constexpr Index most_registers = 255;
  constexpr Index most_blocks = 16;
  const Index warps = schedulers * (card.registers_per_multiprocessor /
                                    (schedulers * warp * std::min(registers, most_registers)));
  const auto by_memory = static_cast<Index>(card.shared_bytes_per_multiprocessor /
                                            (shared_bytes + reserved_shared_bytes));
  return std::min({warps * warp / threads, card.threads_per_multiprocessor / threads,
                   std::max<Index>(by_memory, 1), most_blocks});
}

}  // namespace

bool is_fast_length(Index points) {
  if (points < shortest_length || points > longest_length || points % 2 != 0) return false;
  for (const Index prime : {2, 3, 5}) {
    while (points % prime == 0) points /= prime;
  }
  return points == 1;
}

std::optional<Index> fast_length_below(Index points) {
  for (points = std::min(points, longest_length); points >= shortest_length; --points) {
    if (is_fast_length(points)) return points;
  }
  return std::nullopt;
}

std::optional<Index> fast_length_above(Index points) {
  for (; points <= longest_length; ++points) {
    if (is_fast_length(points)) return points;
  }
  return std::nullopt;
}

Split split_of_line(Index length) {
  if (Index g = knob("K_LINE_GROUPS", 0)) return {g, length / g};
  return balanced_split(length, 1);
}
Split split_of_row(Index length) {
  if (Index g = knob("K_ROW_GROUPS", 0)) return {g, length / g};
  return balanced_split(length, 2);
}

std::optional<BlockShape> shape_tile(TileUse use, Split split, bool contiguous,
                                     std::size_t other_bytes, const Hardware& hardware) {
  const std::size_t value_bytes = complex_bytes(hardware.precision);
  const bool rows = use == TileUse::rows;
  // Strided lines are read this many bytes side by side.
  constexpr std::size_t tile_width_bytes = 256;
  Index lanes = static_cast<Index>(tile_width_bytes / value_bytes);
  if (contiguous && split.strands > 8) lanes /= 2;
  for (lanes = knob(rows ? "K_ROW_LANES" : "K_LANES", lanes); lanes > 0; lanes /= 2) {
    const std::size_t shared_bytes =
        split.length() * (contiguous ? lanes | 1 : lanes) * value_bytes + other_bytes;
    if (shared_bytes > hardware.card.shared_bytes_per_block) continue;
    const Index threads =
        knob(rows ? "K_ROW_THREADS" : "K_THREADS", parts_of(lanes * split.strands, warp) * warp);
    const Index registers = knob(rows ? "K_ROW_REGS" : "K_REGS",
                                 2 * value_registers(split, hardware.precision) + (rows ? 40 : 32));
    return BlockShape{
        threads,
        std::max<Index>(1, blocks_that_fit(threads, registers, shared_bytes, hardware.card)),
        shared_bytes, lanes};
  }
  return std::nullopt;
}

std::optional<BlockShape> shape_plane(Split column, Split row, Index complex_rows,
                                      std::size_t other_bytes, const Hardware& hardware) {
  const Index half_columns = row.length() / 2;
  const std::size_t shared_bytes =
      2 * complex_rows * (half_columns | 1) * complex_bytes(hardware.precision) + other_bytes;
  if (shared_bytes > hardware.card.shared_bytes_per_block || knob("K_NO_PLANE", 0))
    return std::nullopt;
  const Index registers =
      knob("K_PLANE_REGS", 64 + std::max(value_registers(column, hardware.precision),
                                         value_registers(row, hardware.precision)));

  // The items of each round, and its share of the work. The factors weigh on the last.
  const std::array<std::pair<Index, double>, 4> rounds{{{half_columns * column.strands, 0.2},
                                                        {half_columns * column.groups, 0.1},
                                                        {complex_rows * row.strands, 0.2},
                                                        {complex_rows * row.groups, 0.5}}};
  BlockShape best;
  double best_merit = 0;
  for (Index threads = warp; threads <= most_threads; threads += warp) {
    if (knob("K_PLANE_THREADS", threads) != threads) continue;
    const Index blocks = blocks_that_fit(threads, registers, shared_bytes, hardware.card);
    double time = 0;  // In units of that with no thread idle.
    for (const auto& [items, share] : rounds) {
      time += share * static_cast<double>(parts_of(items, threads) * threads) /
              static_cast<double>(items);
    }
    // Busy threads hide latency, and a second block works while the first waits at a barrier.
    const double merit =
        static_cast<double>(blocks * threads) / time * (1 - 0.3 / static_cast<double>(blocks + 1));
    if (merit <= best_merit) continue;
    best_merit = merit;
    best = {.threads = threads, .resident_blocks = blocks, .shared_bytes = shared_bytes};
  }
  return best;
}

}  // namespace wigner::fused
