// The type "wigner".

#include <numbers>

#include "core/points.hpp"
#include "initial/kinds.hpp"

namespace wigner::initial {

void check(const WignerFunction& /*function*/, const Context& /*context*/) {
  // All there is to see takes every cell, so it waits until the state is built.
}

void build(const WignerFunction& function, const Context& context, State& state) {
  const Grid& grid = context.grid;
  const Expression w = folded(function.w, support_to_fold(function.w, context), context);
  state.fill(w);
  const CellSums unscaled = state.project();
  if (!std::isfinite(unscaled.total))
    require_finite_on_grid(function.w, context.key("w"), "W", grid);

  const double rounding = state.precision() == Precision::float64 ? 1e-9 : 1e-4;
  const double integral = unscaled.total * grid.cell_volume();
  if (!std::isnormal(integral) || unscaled.total <= rounding * unscaled.negative) {
    throw KeyError(context.key("w"),
                   fmt::format("its integral over the grid is {:.3g}, so it cannot be normalised; "
                               "check its sign, and that the grid holds and resolves it",
                               integral));
  }

  GridProblem problem = check_grid(unscaled, grid, context.noticeable_height());
  for (const Axis axis : grid.axes()) {
    if (problem.fails(axis) || context.run.accuracy.is_a_companion) continue;
    constexpr double cells_moved = 2 - std::numbers::phi;  // No multiple of it is nearly whole.
    const Expression offset = Expression::parameter("offset", cells_moved * grid[axis].spacing());
    state.fill(substitute(w, {{coordinate(axis), coordinate(axis) + offset}}));
    check_aliasing(axis, unscaled, state.project(), cells_moved, grid, context.noticeable_height(),
                   problem);
  }
  context.warn(problem);

  state.fill(w);
  normalise(state, unscaled.total);
  const CellSums sums = state.project();
  const double purity = purity_of(sums, grid, context.hamiltonian.hbar);
  if (context.hamiltonian.dynamics == Dynamics::quantum && !grid.has_a_period() &&
      purity > 1 + 1e-3) {
    context.warn(fmt::format("the initial state has the purity {:.4g}, so it is no quantum state; "
                             "widen {}, or check hamiltonian.hbar",
                             purity, context.key("w")),
                 impossible_state);
  }
}

}  // namespace wigner::initial
