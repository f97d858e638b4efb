#include "propagators/fused/shapes.hpp"

#include <algorithm>

#include "propagators/gpu/arguments.hpp"

namespace wigner::fused {
namespace {

constexpr Index warp = kernels::warp_size;
constexpr Index most_threads = 1024;

Index registers_for(Index complex_values, Precision precision) {
  return complex_values * static_cast<Index>(complex_bytes(precision) / sizeof(float));
}

/// What a thread needs beside its values: to work out a factor, and for addresses and twiddles.
Index registers_for_a_factor(Precision precision) {
  return precision == Precision::float64 ? 64 : 48;
}
constexpr Index registers_for_addresses = 32;
constexpr Index registers_for_twiddles = 8;

/// The values that a thread holds in the larger of the two rounds.
Index most_values(Split split) { return std::max(split.groups, split.sequences); }

Index best_lanes(const TileWork& work, Precision precision) {
  constexpr Index bytes_side_by_side = 256;
  const Index lanes = bytes_side_by_side / static_cast<Index>(complex_bytes(precision));
  if (work.line.length() > most_points_of_a_short_axis)
    return lanes / 2;  // So that several tiles fit a multiprocessor.
  if (work.along == Axis::p_y) return work.line.sequences > 8 ? lanes / 2 : lanes;
  if (precision == Precision::float32) return lanes;

  // Short lines make small tiles. And half values that lie far apart are read in longer runs.
  const bool lie_far_apart = !work.loads_whole_values && (work.along == Axis::x || work.is_of_rows);
  return work.line.length() <= (lie_far_apart ? 128 : 64) ? 2 * lanes : lanes;
}

/// The time that a block's rounds take, in units of that with no thread idle.
double slowdown_from_idling(const PlaneWork& work, Index own_columns, Index own_rows,
                            Index threads) {
  // The items of each round, and its share of the work. The factors weigh on the last.
  const std::array<std::pair<Index, double>, 4> rounds{{{own_columns * work.column.sequences, 0.2},
                                                        {own_columns * work.column.groups, 0.1},
                                                        {own_rows * work.row.sequences, 0.2},
                                                        {own_rows * work.row.groups, 0.5}}};
  double time = 0;
  for (const auto& [items, share] : rounds) {
    time += share * static_cast<double>(ceil_div(items, threads) * threads) /
            static_cast<double>(items);
  }
  return time;
}

Index registers_of(const DriftWork& work, Precision precision) {
  Index values = 0;
  for (const std::size_t i : {0, 1}) {
    values = std::max({values, work.lines[i].groups,
                       (work.have_own_factors[i] ? 2 : 1) * work.lines[i].sequences});
  }
  return registers_for(values, precision) + registers_for_a_factor(precision);
}

std::optional<BlockShape> shape_cluster(const PlaneWork& work, Index cluster,
                                        const Platform& platform) {
  const auto& [card, precision] = platform;
  const Index half_columns = work.row.length() / 2;
  const Index own_columns = ceil_div(half_columns, cluster);
  const Index own_rows = ceil_div(work.complex_rows, cluster);

  // As `Plane` in plane.cuh. The kernel asserts that it fits.
  const Index cells =
      std::max(2 * own_rows * (half_columns | 1), work.column.length() * own_columns);
  const std::size_t shared_bytes = cells * complex_bytes(precision) + work.other_bytes;
  if (shared_bytes > card.shared_bytes_per_block) return std::nullopt;

  std::optional<BlockShape> best;
  double best_merit = 0;
  // A rescaling needs a warp for each patch of modes.
  const Index patches = work.rescales ? ceil_div(std::max(half_columns, own_rows), 16) : 0;
  const Index fewest_threads =
      std::max<Index>(patches, own_columns * work.column.sequences <= 2 * warp ? 2 : 3) * warp;
  for (Index threads = fewest_threads;
       threads <= std::min(most_threads, most_threads_for_a_plane / cluster); threads += warp) {
    // In a cluster, a thread holds all its groups of the columns at once.
    const Index held =
        cluster == 1 ? 0
                     : ceil_div(own_columns * work.column.groups, threads) * work.column.sequences;
    constexpr Index most_held_registers = 160;
    if (registers_for(held, precision) > most_held_registers) continue;

    // Joint sums wait on their loads, unless there is room for many in flight.
    const Index for_values =
        registers_for(std::max({most_values(work.column), most_values(work.row), held}), precision);
    Index registers =
        (work.has_joint_sums ? 2 : 1) * for_values + registers_for_a_factor(precision);
    constexpr Index for_patches = 96;
    if (work.rescales) registers = std::max(registers, for_patches);
    if (work.shears) {
      const Index values = 2 * std::max(work.column.sequences, work.row.sequences);
      registers = std::max(
          registers, registers_for(values, precision) + registers_for_a_factor(Precision::float64));
    }
    const Index blocks = blocks_that_fit(threads, registers, shared_bytes, card);

    // Busy threads hide latency, and one block works while another waits at a barrier.
    const double merit = static_cast<double>(blocks * threads) /
                         slowdown_from_idling(work, own_columns, own_rows, threads) *
                         static_cast<double>(blocks) / static_cast<double>(blocks + 1);
    if (merit <= best_merit) continue;
    best_merit = merit;
    best = {.threads = threads,
            .resident_blocks = blocks,
            .shared_bytes = shared_bytes,
            .cluster = cluster};
  }
  return best;
}

}  // namespace

Index blocks_that_fit(Index threads, Index registers, std::size_t shared_bytes,
                      const gpu::DeviceInfo& card) {
  constexpr Index schedulers = 4;  // Each has its own quarter of the registers.
  constexpr Index most_registers = 255;
  constexpr Index most_blocks = 16;
  constexpr std::size_t kept_by_the_driver = 1024;  // Of shared memory, for each block.
  const Index warps_on_a_scheduler =
      card.registers_per_multiprocessor / (schedulers * warp * std::min(registers, most_registers));
  const auto by_memory = static_cast<Index>(card.shared_bytes_per_multiprocessor /
                                            (shared_bytes + kept_by_the_driver));
  return std::min({schedulers * warps_on_a_scheduler * warp / threads,
                   card.threads_per_multiprocessor / threads, std::max<Index>(by_memory, 1),
                   most_blocks});
}

std::optional<BlockShape> shape_tile(const TileWork& work, const Platform& platform) {
  const auto& [card, precision] = platform;
  const Index for_values = registers_for(most_values(work.line), precision);
  // In a second round, the factors are on their way while the values wait.
  const Index registers =
      work.is_of_rows
          ? std::max(for_values + registers_for_a_factor(Precision::float64),
                     2 * registers_for(work.line.sequences, precision) + registers_for_addresses)
          : 2 * for_values + registers_for_addresses + registers_for_twiddles;
  for (Index lanes = best_lanes(work, precision); lanes > 0; lanes /= 2) {
    // As `Tile` in line.cuh. The kernels assert that it fits.
    const Index pitch = work.along == Axis::p_y ? lanes | 1 : lanes;
    const std::size_t shared_bytes =
        work.line.length() * pitch * complex_bytes(precision) + work.other_bytes;
    if (shared_bytes > card.shared_bytes_per_block) continue;

    const Index for_lines = precision == Precision::float64 ? 128 : 256;
    const Index threads = std::min(work.is_of_rows ? std::max<Index>(128, 8 * lanes) : for_lines,
                                   ceil_div(lanes * most_values(work.line), warp) * warp);
    return BlockShape{.threads = threads,
                      .resident_blocks = std::max<Index>(
                          1, blocks_that_fit(threads, registers, shared_bytes, card)),
                      .shared_bytes = shared_bytes,
                      .lanes = lanes};
  }
  return std::nullopt;
}

std::optional<BlockShape> shape_plane(const PlaneWork& work, const Platform& platform) {
  if (work.shears || work.rescales) return shape_cluster(work, 1, platform);
  for (Index cluster = 1; cluster <= platform.card.most_blocks_in_a_cluster; ++cluster) {
    if (const auto shape = shape_cluster(work, cluster, platform)) return shape;
  }
  return std::nullopt;
}

std::optional<BlockShape> shape_drifts(const DriftWork& work, const Platform& platform) {
  const auto& [card, precision] = platform;
  const Index length = std::max(work.lines[0].length(), work.lines[1].length());
  const auto value_bytes = static_cast<Index>(complex_bytes(precision));
  for (Index lanes = (length <= 64 ? 512 : 256) / value_bytes; lanes > 0; lanes /= 2) {
    const std::size_t shared_bytes = length * lanes * value_bytes;
    if (shared_bytes > card.shared_bytes_per_block) continue;
    const Index threads = precision == Precision::float64 ? 128 : 256;
    const Index blocks =
        blocks_that_fit(threads, registers_of(work, precision), shared_bytes, card);
    return BlockShape{threads, std::max<Index>(1, blocks), shared_bytes, lanes};
  }
  return std::nullopt;
}

}  // namespace wigner::fused
