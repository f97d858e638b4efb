#include <algorithm>

#include "core/expression/evaluator.hpp"
#include "core/expression/splines.hpp"
#include "core/expression/tape.hpp"
#include "propagators/fused/arguments.hpp"
#include "propagators/fused/pass_source.hpp"
#include "propagators/gpu/gpu_state.hpp"

namespace wigner::fused {
namespace {

/// Stored phases take half the memory of the state for each kick.
constexpr Index most_cells_for_stored_phases = Index{1} << 29;

/// The splines of two arguments whose first goes with x and whose second goes with y.
std::vector<Expression> surfaces_in(const Expression& phase) {
  const auto goes_with = [](const Expression& place, Axis q, Axis p) {
    return !place.variables().empty() &&
           place.variables().within({coordinate(q), wave_number(p), nyquist_wave(p)});
  };
  std::vector<Expression> surfaces;
  for (const auto& [node, operands] : Tape({&phase, 1}).entries) {
    if (node.operation() == Operation::periodic_spline &&
        goes_with(node.operands()[2], Axis::x, Axis::p_x) &&
        goes_with(node.operands()[3], Axis::y, Axis::p_y))
      surfaces.push_back(node);
  }
  return surfaces;
}

bool has_a_table_of_two_arguments(const Expression& phase) {
  return std::ranges::any_of(Tape({&phase, 1}).entries, [](const Tape::Entry& entry) {
    return entry.node.operation() == Operation::spline &&
           !entry.node.operands()[3].variables().empty();
  });
}

bool stores_phases(const Expression& coupled, AxisRange spectral, const Grid& grid) {
  return spectral == momentum_axes && !coupled.variables().contains(Variable::time) &&
         grid.cells() <= most_cells_for_stored_phases && has_a_table_of_two_arguments(coupled);
}

double form_of(const Expression& surface) { return surface.operands()[1].value(); }

/// Two, or none if the kernel cannot take them so.
std::vector<Expression> surfaces_of_kick(const Expression& coupled, AxisRange spectral) {
  std::vector<Expression> surfaces = surfaces_in(coupled);
  if (spectral != momentum_axes || surfaces.size() != 2 ||
      form_of(surfaces[0]) != form_of(surfaces[1]))
    surfaces.clear();
  return surfaces;
}

struct Columns {
  Index first = 0;
  Index count = 0;
};

/// The coefficients along y that a kick reads, in whole runs. On an open axis most of the padding
/// lies beyond them.
Columns columns_of(const std::vector<Expression>& surfaces, const Grid& grid) {
  if (surfaces.empty()) return {};
  constexpr Index run = kernels::surface_values_in_a_run;
  const Index period = functions::columns_in(static_cast<Index>(form_of(surfaces[0])));
  const Interval places =
      bounds_on(surfaces[0].operands()[3], grid).hull(bounds_on(surfaces[1].operands()[3], grid));
  if (!(places.width() < static_cast<double>(period - 2 * run)))
    return {0, ceil_div(period + 3, run) * run};
  // A stencil goes from one before its place to two after it. One more is for rounding.
  const auto first = static_cast<Index>(std::floor((places.least - 2) / run)) * run;
  const auto end = static_cast<Index>(std::floor(places.most)) + 4;
  return {first, ceil_div(end - first, run) * run};
}

}  // namespace

std::size_t bytes_of_stencils(const Expression& coupled, AxisRange spectral, const Grid& grid) {
  const Index modes = surfaces_of_kick(coupled, spectral).empty() ? 0 : grid[Axis::p_y].points;
  return (modes + 2) * 2 * (4 * sizeof(double) + sizeof(int));  // With room for padding.
}

PlanePhases add_phases(SourceBuilder& source, const Expression& coupled, AxisRange spectral,
                       Index complex_rows, const Grid& grid) {
  const bool is_stored = stores_phases(coupled, spectral, grid);
  const std::vector<Expression> surfaces = surfaces_of_kick(is_stored ? 0 : coupled, spectral);
  const Columns columns = columns_of(surfaces, grid);
  source.boolean("phase_is_stored", is_stored);
  source.function("stored_phase", is_stored ? coupled : 0);
  source.boolean("has_surfaces", !surfaces.empty());
  source.integer("surface_form", surfaces.empty() ? 0 : static_cast<Index>(form_of(surfaces[0])));
  source.one_of("stored_columns",
                std::array{Expression::parameter("first", static_cast<double>(columns.first)),
                           Expression::parameter("count", static_cast<double>(columns.count))});
  std::vector<Expression> arguments;
  for (const Expression& surface : surfaces) {
    const auto operands = surface.operands();
    arguments.insert(arguments.end(), {operands[0], operands[2], operands[3]});
  }
  source.all_of("surface_arguments", arguments);

  if (is_stored) {
    const Index phases = grid.cells() / grid[Axis::p_x].points * complex_rows;
    return {{.bytes = phases * sizeof(double), .launch = thread_for_each(phases)}, 0};
  }
  if (surfaces.empty()) return {{}, coupled};
  const Index values = 2 * grid[Axis::x].points * columns.count * complex_rows;
  gpu::Launch launch =
      thread_for_each(ceil_div(grid[Axis::x].points, kernels::points_of_x_for_a_thread) *
                      columns.count / 2 * complex_rows);
  launch.starts_early = true;
  const auto by_a_variable = [&](const Expression& node, auto operands) -> Expression {
    for (const std::size_t i : {0, 1}) {
      if (node.identity() == surfaces[i].identity()) return i == 0 ? Variable::p_x : Variable::p_y;
    }
    return node.variables().empty() || operands.empty()
               ? node
               : Expression::node(node.operation(), std::move(operands));
  };
  return {{.bytes = values * sizeof(double), .launch = launch, .depends_on_time = true},
          fold<Expression>(coupled, by_a_variable)};
}

}  // namespace wigner::fused
