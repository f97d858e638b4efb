#pragma once

// How the fused kernels are fitted to a length, a precision and a card.

#include <optional>

#include "core/gpu/device.hpp"
#include "core/grid.hpp"

namespace wigner::fused {

inline constexpr Index shortest_length = 16;
inline constexpr Index longest_length = 256;

/// Even, within the two limits, and with no prime factor above 5.
bool is_fast_length(Index points);

/// The nearest fast length that is no longer, and the nearest that is no shorter.
std::optional<Index> fast_length_below(Index points);
std::optional<Index> fast_length_above(Index points);

/// The two factors of a length (see line.cuh).
struct Split {
  Index groups;
  Index strands;

  [[nodiscard]] Index length() const { return groups * strands; }
};

Split split_of_line(Index length);

/// Its groups are even, as row.cuh needs.
Split split_of_row(Index length);

struct BlockShape {
  Index threads = 0;
  Index resident_blocks =
      0;  ///< On a multiprocessor. The compiler limits its registers to fit them.
  std::size_t shared_bytes = 0;
  Index lanes = 0;  ///< The lines in a tile.
};

struct Hardware {
  const gpu::DeviceInfo& card;
  Precision precision;
};

/// What the tile of a block is for.
enum class TileUse : std::uint8_t { lines, rows };

/// For a block with a tile of lines, and `other_bytes` of shared memory beside it.
/// Empty if not even one line fits.
std::optional<BlockShape> shape_tile(TileUse use, Split split, bool contiguous,
                                     std::size_t other_bytes, const Hardware& hardware);

/// For a block with a whole plane of `complex_rows` rows. Empty if that does not fit.
std::optional<BlockShape> shape_plane(Split column, Split row, Index complex_rows,
                                      std::size_t other_bytes, const Hardware& hardware);

/// The most that either of these gives a block.
inline constexpr Index most_threads = 1024;

Index knob(const char* name, Index usual);

}  // namespace wigner::fused
