#include <algorithm>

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
    return !place.variables().empty() && place.variables().within({coordinate(q), wave_number(p)});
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

}  // namespace

PlanePhases add_phases(SourceBuilder& source, const Expression& coupled, AxisRange spectral,
                       Index complex_rows, const Grid& grid) {
  const bool is_a_kick = spectral == momentum_axes;
  const bool is_stored = is_a_kick && !coupled.variables().contains(Variable::time) &&
                         grid.cells() <= most_cells_for_stored_phases &&
                         has_a_table_of_two_arguments(coupled);
  std::vector<Expression> surfaces = surfaces_in(coupled);
  const auto form_of = [](const Expression& node) { return node.operands()[1].value(); };
  if (!is_a_kick || is_stored || surfaces.size() != 2 ||
      form_of(surfaces[0]) != form_of(surfaces[1]))
    surfaces.clear();
  const int form = surfaces.empty() ? 0 : static_cast<int>(form_of(surfaces[0]));
  source.boolean("phase_is_stored", is_stored);
  source.function("stored_phase", is_stored ? coupled : 0);
  source.boolean("has_surfaces", !surfaces.empty());
  source.integer("surface_form", form);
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
  const Index values = (2 * grid[Axis::x].points * complex_rows)
                       << (form / functions::log_length_along_b);
  const auto by_a_variable = [&](const Expression& node, auto operands) -> Expression {
    for (const std::size_t i : {0, 1}) {
      if (node.identity() == surfaces[i].identity()) return i == 0 ? Variable::p_x : Variable::p_y;
    }
    return node.variables().empty() || operands.empty()
               ? node
               : Expression::node(node.operation(), std::move(operands));
  };
  return {{.bytes = values * sizeof(double),
           .launch = thread_for_each(values / kernels::surface_values_of_a_thread),
           .depends_on_time = true},
          fold<Expression>(coupled, by_a_variable)};
}

}  // namespace wigner::fused
