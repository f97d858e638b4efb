#pragma once

// How the fused kernels are fitted to a precision and a card. Any shape gives the same results, up
// to the order of sums. The rules are those that came out fastest over all lengths on an H100.

#include "core/grid.hpp"
#include "propagators/device/device.hpp"

namespace wigner::fused {

// The lengths of an axis that `fused` takes, and how it factors them.

inline constexpr Index most_points_of_a_short_axis = 256;

/// Even, with no prime factor above 5, and from 16 to 256, or a multiple of 64 up to 1024.
/// With one degree of freedom, any such up to 8192.
bool is_fast_length(Index points, const Grid& grid);

/// The nearest fast length that is no longer, and the nearest that is no shorter.
std::optional<Index> fast_length_below(Index points, const Grid& grid);
std::optional<Index> fast_length_above(Index points, const Grid& grid);

/// The two factors of a length (see line.cuh).
struct Split {
  Index groups;
  Index sequences;

  [[nodiscard]] Index length() const { return groups * sequences; }
};

Split split_of_line(Index length);

/// Its groups are even, as row.cuh needs.
Split split_of_row(Index length);

/// The rounds of long_lines.cuh.
using Radices = std::array<Index, 4>;
Radices radices_of(Index length);

struct Platform {
  const gpu::DeviceInfo& card;
  Precision precision;
};

struct BlockShape {
  Index threads = 0;
  Index resident_blocks = 0;  ///< On a multiprocessor. The compiler fits its registers to them.
  std::size_t shared_bytes = 0;
  Index lanes = 0;    ///< The lines in a tile.
  Index cluster = 1;  ///< The blocks that share a plane.
};

/// A block of lines.cu or of rows.cu.
struct TileWork {
  Split line;
  Axis along;
  bool is_of_rows = false;
  bool loads_whole_values = false;  ///< Whether the two parts of a value are neighbours in memory.
  std::size_t other_bytes = 0;      ///< Of shared memory.
};

/// Empty if not even one line fits.
std::optional<BlockShape> shape_tile(const TileWork& work, const Platform& platform);

/// A block of planes.cu.
struct PlaneWork {
  Split column;
  Split row;
  Index complex_rows;
  bool has_joint_sums;
  std::size_t other_bytes;

  // With either, it must be a single block.
  bool shears = false;
  bool rescales = false;
};

/// With the smallest cluster that holds the plane. Empty if none does.
std::optional<BlockShape> shape_plane(const PlaneWork& work, const Platform& platform);

/// A block of drifts.cu. Lines with factors of their own take their groups in pairs.
struct DriftWork {
  std::array<Split, 2> lines;
  std::array<bool, 2> have_own_factors;
};

/// Empty if not even one line fits.
std::optional<BlockShape> shape_drifts(const DriftWork& work, const Platform& platform);

/// The blocks that fit a multiprocessor, if each thread is to have these registers.
Index blocks_that_fit(Index threads, Index registers, std::size_t shared_bytes,
                      const gpu::DeviceInfo& card);

/// The most threads that work on one plane.
inline constexpr Index most_threads_for_a_plane = 2048;

}  // namespace wigner::fused
