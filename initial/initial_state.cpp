#include "initial/initial_state.hpp"

#include "core/expression/separation.hpp"
#include "initial/kinds.hpp"
#include "propagators/resampling.hpp"

namespace wigner {
namespace {

initial::Context context_of(const Component& component, const Description& description,
                            const Listener& listener) {
  return {description.grid, description.hamiltonian, component.key, listener, description};
}

void build_component(const Component& component, const initial::Context& context, State& state,
                     const Backend& backend) {
  std::visit(
      [&]<class Kind>(const Kind& kind) {
        if constexpr (std::is_same_v<Kind, Equilibrium>) {
          initial::build(kind, context, state, backend);
        } else {
          initial::build(kind, context, state);
        }
      },
      component.state);
}

}  // namespace

SpareMemory spare_memory_for_stepping(const Description& description) {
  // The factors of an event, or of an earlier operator, take the place of those of the step.
  const double state = description.grid.bytes(real_bytes(description.compute.precision));
  const bool has_factors =
      description.has_a_filter() || !description.observables.correlations.empty();
  return {.cpu_table_bytes = has_factors || !description.events.empty() ? 1.25 * state : 0,
          .fused_table_bytes = has_factors ? 0.6 * state : 0,
          .copies = static_cast<double>(description.observables.states())};
}

SpareMemory spare_memory_for_initial_state(const Description& description) {
  const Precision precision = description.compute.precision;
  const Grid& grid = description.grid;
  const double precise_state = grid.bytes(sizeof(double));
  const double for_projecting = static_cast<double>(marginal_cells(grid)) * sizeof(double);
  const auto couples = [](const Expression& energy, AxisRange axes) {
    return split_sum(energy, variables_of(axes.first), variables_of(axes.last)) ? 0 : 1;
  };
  SpareMemory spare = spare_memory_for_stepping(description);
  for (const Component& component : description.initial) {
    const bool is_first = &component == &description.initial.front();
    double bytes = is_first ? 0 : grid.bytes(real_bytes(precision)) + for_projecting;
    const auto* const equilibrium = std::get_if<Equilibrium>(&component.state);
    if (equilibrium != nullptr && equilibrium->is_quantum) {
      bytes += (precise_state + for_projecting) * (precision == Precision::float64 ? 1 : 2);
      const int of_kinetic = couples(equilibrium->kinetic, momentum_axes);
      const int of_potential = couples(equilibrium->potential, position_axes);
      const int of_shears = description.hamiltonian.field != 0 ? 4 : 0;
      spare.cpu_table_bytes = precise_state * (1 + of_kinetic + of_shears);
      const auto half_spectrum = [&](Axis axis) {
        return 0.5 + 1 / static_cast<double>(grid[axis].points);
      };
      const double tables =
          of_kinetic * half_spectrum(Axis::x) + of_potential * half_spectrum(Axis::p_x);
      spare.fused_table_bytes = std::max(spare.fused_table_bytes, precise_state * tables);
    }
    spare.state_bytes = std::max(spare.state_bytes, bytes);
    if (const auto* const stored = std::get_if<StoredState>(&component.state)) {
      const auto [state, buffers] = resampling_bytes(initial::open(*stored)->grid(), grid);
      spare.resampling = {std::max(spare.resampling.state, state),
                          std::max(spare.resampling.buffers, buffers)};
    }
  }
  return spare;
}

void check_initial_state(const Description& description, const Listener& listener) {
  for (const Component& component : description.initial) {
    const initial::Context context = context_of(component, description, listener);
    std::visit([&](const auto& kind) { initial::check(kind, context); }, component.state);
  }
}

std::unique_ptr<State> build_initial_state(const Description& description, const Backend& backend,
                                           const Listener& listener) {
  std::unique_ptr<State> mixture;
  std::unique_ptr<State> part;
  for (const Component& component : description.initial) {
    if (!part) part = backend.make_state(description.grid, description.compute.precision);
    build_component(component, context_of(component, description, listener), *part, backend);
    if (mixture) {
      mixture->combine(1, *part, component.weight);
    } else {
      mixture = std::move(part);
      part = nullptr;
      if (component.weight != 1) mixture->scale(component.weight);
    }
  }
  return mixture;
}

}  // namespace wigner
