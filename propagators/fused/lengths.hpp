#pragma once

// The lengths of an axis that `fused` takes, and how it factors them.

#include "core/grid.hpp"

namespace wigner::fused {

/// Even, from 16 to 256, and with no prime factor above 5.
bool is_fast_length(Index points);

/// The nearest fast length that is no longer, and the nearest that is no shorter.
std::optional<Index> fast_length_below(Index points);
std::optional<Index> fast_length_above(Index points);

/// The two factors of a length (see line.cuh).
struct Split {
  Index groups;
  Index sequences;

  [[nodiscard]] Index length() const { return groups * sequences; }
};

Split split_of_line(Index length);

/// Its groups are even, as row.cuh needs.
Split split_of_row(Index length);

}  // namespace wigner::fused
