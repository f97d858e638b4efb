#include "propagators/pair_integrals.hpp"

#include "core/expression/features.hpp"
#include "core/expression/sampling.hpp"
#include "core/expression/splines.hpp"

namespace wigner {
namespace {

/// Along x and y, in cells from the separation 0. A side is whole cells, or lies within one.
using Piece = std::array<Interval, 2>;

/// Shares of a side, and their weights.
using Rule = std::vector<std::pair<double, double>>;

Rule gauss_rule(int points) {
  if (points == 1) return {{0, 1}};
  if (points == 2) return {{0.21132486540518713, 0.5}, {0.78867513459481287, 0.5}};
  return {{0.06943184420297371, 0.17392742256872693},
          {0.33000947820757187, 0.32607257743127307},
          {0.66999052179242813, 0.32607257743127307},
          {0.93056815579702629, 0.17392742256872693}};
}

struct Pieces {
  std::vector<Piece> smooth;
  std::vector<Piece> rough;  ///< Too small to cut, or too many, as along a curved edge.
};

double least_side(const Piece& piece, const Grid& grid) {
  return grid.has(Axis::y) ? std::min(piece[0].width(), piece[1].width()) : piece[0].width();
}

Region region_of(const Piece& piece, const Grid& grid) {
  Region region{};
  for (const auto& [index, q, p] : grid.freedoms()) {
    region.axes[q] = {piece.at(index).least * grid[q].spacing(),
                      piece.at(index).most * grid[q].spacing()};
  }
  return region;
}

/// Along those of these variables on which it is wide enough.
std::vector<Piece> halves_of(const Piece& piece, VariableSet along) {
  constexpr double least_width = 0x1p-30;
  std::vector<Piece> parts{piece};
  for (const auto& [index, q, p] : all_freedoms) {
    const Interval& side = piece.at(index);
    if (!along.contains(coordinate(q)) || side.width() <= least_width) continue;
    const double middle = side.width() > 1 ? std::floor(side.at(0.5)) : side.at(0.5);
    for (const Piece& part : std::exchange(parts, {})) {
      parts.emplace_back(part).at(index).most = middle;
      parts.emplace_back(part).at(index).least = middle;
    }
  }
  return parts;
}

/// Halves the rough pieces level by level, along the axes that make them so.
Pieces cut(const Expression& pair, const Piece& whole, const Grid& grid) {
  constexpr std::size_t most_open = 1 << 14;
  PerAxis<double> spacings;
  for (const Axis axis : all_axes) spacings[axis] = grid[axis].spacing();
  const Roughness roughness(pair, region_of(whole, grid), spacings);
  Pieces pieces;
  std::vector<Piece> open{whole};
  while (!open.empty() && open.size() <= most_open) {
    for (const Piece& piece : std::exchange(open, {})) {
      const VariableSet along = roughness.within(region_of(piece, grid));
      if (const std::vector<Piece> parts = halves_of(piece, along); parts.size() > 1) {
        open.insert(open.end(), parts.begin(), parts.end());
      } else {
        (along.empty() ? pieces.smooth : pieces.rough).push_back(piece);
      }
    }
  }
  pieces.rough.insert(pieces.rough.end(), open.begin(), open.end());
  return pieces;
}

/// Calls visit(part) for each part of the piece that lies within one cell.
void for_each_cell(const Piece& piece, auto visit) {
  const auto count = [](const Interval& side) {
    return std::max<Index>(1, std::llround(side.width()));
  };
  const auto part = [](const Interval& side, Index n) -> Interval {
    const double least = side.least + static_cast<double>(n);
    return {least, std::min(least + 1, side.most)};
  };
  for (Index i = 0; i < count(piece[0]); ++i) {
    for (Index j = 0; j < count(piece[1]); ++j) visit(Piece{part(piece[0], i), part(piece[1], j)});
  }
}

/// Shares the values at the nodes of a quadrature among the points, a batch at a time.
class SplineSums {
 public:
  SplineSums(const Expression& pair, const Grid& grid)
      : tape_({&pair, 1}), grid_(grid), sums_(grid.cells(position_axes)) {}

  void add(const Piece& cell, Pair shares, double weight) {
    constexpr std::size_t batch = 4096;
    for (const auto& [index, q, p] : grid_.freedoms())
      nodes_.coordinates[q].push_back(cell.at(index).at(shares.at(index)) * grid_[q].spacing());
    weights_.push_back(weight * cell[0].width() * cell[1].width());
    if (++nodes_.count == batch) take_batch();
  }

  std::vector<double> finish() {
    take_batch();
    return std::move(sums_);
  }

 private:
  [[nodiscard]] functions::Stencil stencil_of(std::size_t node, Axis axis) const {
    if (!grid_.has(axis)) return {0, {1, 0, 0, 0}};
    return functions::basis_weights(
        0, (nodes_.coordinates[axis][node] - grid_[axis].min) / grid_[axis].spacing());
  }

  void take_batch() {
    const std::vector<double> values = evaluate_on(tape_, nodes_);
    const auto rows = static_cast<int>(grid_[Axis::x].points);
    const auto columns = static_cast<int>(grid_[Axis::y].points);
    for (std::size_t node = 0; node < nodes_.count; ++node) {
      if (values[node] == 0) continue;
      const functions::Stencil along_x = stencil_of(node, Axis::x);
      const functions::Stencil along_y = stencil_of(node, Axis::y);
      for (int i = 0; i < 4; ++i) {
        double* const row = &sums_[Index{functions::wrapped(along_x.first + i, rows)} * columns];
        const double share = weights_[node] * values[node] * along_x.weights[i];
        for (int j = 0; j < 4; ++j)
          row[functions::wrapped(along_y.first + j, columns)] += share * along_y.weights[j];
      }
    }
    nodes_ = {};
    weights_.clear();
  }

  Tape tape_;
  const Grid& grid_;
  Points nodes_;
  std::vector<double> weights_;
  std::vector<double> sums_;
};

}  // namespace

std::optional<std::vector<double>> integrate_rough_pair(const Expression& pair,
                                                        const Grid& separations,
                                                        const PerAxis<Index>& images) {
  Piece whole{{{0, 1}, {0, 1}}};
  for (const auto& [index, q, p] : separations.freedoms()) {
    const double half = static_cast<double>((2 * images[q] + 1) * separations[q].points) / 2;
    whole.at(index) = {-half, half};
  }
  const Pieces pieces = cut(pair, whole, separations);
  const auto is_cut = [&](const Piece& piece) { return least_side(piece, separations) < 1; };
  if (pieces.rough.empty() && std::ranges::none_of(pieces.smooth, is_cut)) return std::nullopt;

  SplineSums sums(pair, separations);
  const auto add_by_gauss = [&](const Piece& piece, int points) {
    const Rule along_x = gauss_rule(points);
    const Rule along_y = gauss_rule(separations.has(Axis::y) ? points : 1);
    for_each_cell(piece, [&](const Piece& cell) {
      for (const auto& [x, of_x] : along_x) {
        for (const auto& [y, of_y] : along_y) sums.add(cell, {x, y}, of_x * of_y);
      }
    });
  };
  for (const Piece& piece : pieces.smooth)
    add_by_gauss(piece, least_side(piece, separations) > 4 ? 2 : 4);
  std::size_t n = 0;
  for (const Piece& piece : pieces.rough) {
    if (!is_cut(piece)) {
      add_by_gauss(piece, 4);  // It may yet be smooth within each cell.
      continue;
    }
    // Each takes other points, so that the errors along an edge cancel.
    constexpr int points = 32;
    for_each_cell(piece, [&](const Piece& cell) {
      for (int i = 0; i < points; ++i, ++n)
        sums.add(cell, {quasi_random(n, 0), quasi_random(n, 1)}, 1.0 / points);
    });
  }
  return sums.finish();
}

}  // namespace wigner
