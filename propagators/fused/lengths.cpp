#include <algorithm>

#include "propagators/fused/shapes.hpp"

namespace wigner::fused {
namespace {

constexpr Index shortest_length = 16;
constexpr Index longest_length = 256;

/// The most nearly equal factors with `groups` a multiple of `step`. A tie gives more groups.
Split balanced_split(Index length, Index step) {
  Split best{length, 1};
  for (Index groups = length; groups >= step; groups -= step) {
    if (length % groups != 0) continue;
    const Split split{groups, length / groups};
    if (std::max(split.groups, split.sequences) < std::max(best.groups, best.sequences))
      best = split;
  }
  return best;
}

}  // namespace

bool is_fast_length(Index points) {
  return points >= shortest_length && points <= longest_length && is_smooth(points);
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

Split split_of_line(Index length) { return balanced_split(length, 1); }
Split split_of_row(Index length) { return balanced_split(length, 2); }

}  // namespace wigner::fused
