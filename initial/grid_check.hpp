#pragma once

// Whether a grid holds a state, and what to change if it does not.

#include "physics/findings.hpp"
#include "propagators/state.hpp"

namespace wigner::initial {

/// A remedy brings a state, or its spectrum, down to this fraction of its peak at the edges.
inline constexpr double negligible_height = 1e-8;

/// What a state needs of the axes that fail it.
class GridProblem {
 public:
  explicit GridProblem(const Grid& grid) : grid_(grid) {}

  void needs_box(Axis axis, double min, double max);
  void needs_wave(Axis axis, double wave_number);

  [[nodiscard]] bool lacks_box(Axis axis) const { return box_[axis].has_value(); }
  [[nodiscard]] bool lacks_box() const;
  [[nodiscard]] bool fails() const { return !findings("").empty(); }
  [[nodiscard]] bool fails(Axis axis) const { return lacks_box(axis) || wave_[axis].has_value(); }

  /// One for each need, with the remedy.
  [[nodiscard]] std::vector<Finding> findings(std::string_view subject) const;

 private:
  Grid grid_;
  PerAxis<std::optional<std::pair<double, double>>> box_;
  PerAxis<std::optional<double>> wave_;
};

/// A distribution over the points of one axis.
struct Marginal {
  AxisGrid axis;
  std::vector<double> weights;

  [[nodiscard]] double mean() const;
  [[nodiscard]] double variance() const;

  /// The distance between two draws from it that is exceeded with this probability.
  [[nodiscard]] double distance_exceeded(double probability) const;
};

Marginal marginal_of(Axis axis, const CellSums& sums, const Grid& grid);

/// Looks at the edges of the projections, and of their spectra, for more than this height.
GridProblem check_grid(const CellSums& sums, const Grid& grid, double height);

/// Structure that is too fine for an axis folds back to a low wave number, where no edge shows it.
/// `moved` is of the same function, sampled a fraction of a cell further along the axis. That turns
/// a true mode by a known angle, and a folded one by another.
void check_aliasing(Axis axis, const CellSums& sums, const CellSums& moved, double cells_moved,
                    const Grid& grid, double height, GridProblem& problem);

/// A pure state is coherent over every distance d between two draws from a marginal. That makes
/// fringes with the wave number d/hbar along the partner axis, and the grid must hold them. Their
/// absence shows at no edge.
void check_coherence(Axis axis, const Marginal& marginal, const Grid& grid, double hbar,
                     double height, GridProblem& problem);

/// Scales a state to the integral 1, given its sum over the cells.
void normalise(State& state, double total);

double purity_of(const CellSums& sums, const Grid& grid, double hbar);

}  // namespace wigner::initial
