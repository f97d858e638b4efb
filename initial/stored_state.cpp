// The type "file", and any other state that comes on a grid of its own.

#include "initial/kinds.hpp"
#include "propagators/resampling.hpp"

namespace wigner::initial {
namespace {

/// What interpolation has lost, which may have lain anywhere outside the box or its spectrum.
void check_losses(const Integrals& stored, const CellSums& sums, const Grid& source,
                  const Context& context, GridProblem& problem) {
  const Grid& target = context.grid;
  // About what lies beyond the noticeable height of a Gaussian.
  const double noticeable_share = context.noticeable_height() / 10;
  const auto is_lost = [&](double kept, double whole) {
    return std::abs(kept * target.cell_volume() / whole - 1) > noticeable_share;
  };
  const bool lost_norm = is_lost(sums.total, stored.norm);
  for (const Axis axis : target.axes()) {
    const AxisGrid& from = source[axis];
    const AxisGrid& to = target[axis];
    const double margin = same_points * from.spacing();
    if (lost_norm && (to.min > from.min + margin || to.max < from.max - margin)) {
      problem.needs_box(axis, from.min, from.max);
    } else if (!lost_norm && is_lost(sums.square, stored.square) &&
               to.spacing() > from.spacing() + margin) {
      problem.needs_wave(axis, from.highest_wave());
    }
  }
}

}  // namespace

std::shared_ptr<StateSource> open(const StoredState& stored) {
  if (!stored.open) throw KeyError(stored.key, "this file is not open; call open_initial_files");
  return stored.open();
}

void check(const StoredState& stored, const Context& context) {
  const std::shared_ptr<StateSource> source = open(stored);
  if (const bool has_y = source->grid().has(Axis::y); has_y != context.grid.has(Axis::y)) {
    throw KeyError(
        stored.key,
        fmt::format(
            "the stored state has {} of freedom and [grid] has {}; give [grid] the same axes",
            has_y ? "two degrees" : "one degree", has_y ? "one" : "two"));
  }
  for (const Axis axis : context.grid.axes()) {
    const AxisGrid& from = source->grid()[axis];
    const AxisGrid& to = context.grid[axis];
    if (!to.is_periodic() ||
        std::max(std::abs(from.min - to.min), std::abs(from.max - to.max)) <= 1e-6 * to.spacing())
      continue;
    throw KeyError(stored.key, fmt::format("grid.{} is periodic, so the stored state must span the "
                                           "same period, and not {:.9g} to {:.9g}",
                                           name_of(axis), from.min, from.max));
  }
  const double hbar = context.hamiltonian.hbar;
  if (const double theirs = source->hbar().value_or(hbar); std::abs(theirs / hbar - 1) > 1e-9) {
    context.warn(
        fmt::format("the stored state is of hbar = {}, and this run has {}, so W stands for "
                    "another state here; check hamiltonian.hbar",
                    theirs, hbar));
  }
}

double transfer(const StoredState& stored, const Context& context, State& state) {
  const std::shared_ptr<StateSource> source = open(stored);
  const Integrals before = resample(*source, stored.inverse_kick, state);
  if (!std::isnormal(before.square) || before.norm <= 0) {
    throw KeyError(
        stored.key,
        fmt::format(
            "the stored W has the integral {:.3g}, so it cannot be normalised; give another",
            before.norm));
  }
  const CellSums sums = state.project();
  constexpr double least_share = 0.1;
  const bool is_missed = sums.total * context.grid.cell_volume() < least_share * before.norm;
  GridProblem problem = is_missed ? GridProblem(context.grid)
                                  : check_grid(sums, context.grid, context.noticeable_height());
  if (!problem.fails()) check_losses(before, sums, source->grid(), context, problem);
  if (is_missed) context.refuse("the grid misses the stored state", problem);
  context.warn(problem);
  return sums.total;
}

void build(const StoredState& stored, const Context& context, State& state) {
  normalise(state, transfer(stored, context, state));
}

}  // namespace wigner::initial
