#include <algorithm>
#include <cmath>

#include "propagators/fused/shapes.hpp"

namespace wigner::fused {
namespace {

constexpr Index shortest_length = 16;

Index longest_length(const Grid& grid) { return grid.has(Axis::y) ? 1024 : 8192; }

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

bool is_fast_length(Index points, const Grid& grid) {
  return points >= shortest_length && points <= longest_length(grid) && is_smooth(points) &&
         (points <= most_points_of_a_short_axis || points % 64 == 0 || !grid.has(Axis::y));
}

std::optional<Index> fast_length_below(Index points, const Grid& grid) {
  for (points = std::min(points, longest_length(grid)); points >= shortest_length; --points) {
    if (is_fast_length(points, grid)) return points;
  }
  return std::nullopt;
}

std::optional<Index> fast_length_above(Index points, const Grid& grid) {
  for (; points <= longest_length(grid); ++points) {
    if (is_fast_length(points, grid)) return points;
  }
  return std::nullopt;
}

Split split_of_line(Index length) { return balanced_split(length, 1); }
Split split_of_row(Index length) { return balanced_split(length, 2); }

Radices radices_of(Index length) {
  constexpr Index most_values = 8;
  // Each round passes through shared memory, and costs more with few values or with too many.
  const auto cost_of = [&](Index values) {
    const auto excess = static_cast<double>(std::max<Index>(0, values - most_values));
    return values == 1 ? 0 : 1 + 4 / static_cast<double>(values) + excess / 2;
  };
  constexpr Index largest_radix = 25;
  Radices best{};
  double least_cost = HUGE_VAL;
  for (Index first = 2; first <= largest_radix; first += 2) {
    for (Index last = 2; length % first == 0 && 2 * last <= largest_radix; ++last) {
      const Index rest = length % (first * last) == 0 ? length / (first * last) : 0;
      for (Index third = 1; third * third <= rest; ++third) {
        if (rest % third != 0 || rest / third > largest_radix) continue;
        const double cost = cost_of(first) + cost_of(rest / third) + cost_of(third) +
                            cost_of(2 * last) - 1e-3 * static_cast<double>(first + last);
        if (cost >= least_cost) continue;
        least_cost = cost;
        best = {first, rest / third, third, last};
      }
    }
  }
  return best;
}

}  // namespace wigner::fused
