#include "initial/initial_state.hpp"

#include <algorithm>

#include "initial/kinds.hpp"

namespace wigner {
namespace {

initial::Context context_of(const Component& component, const Description& description,
                            const Listener& listener) {
  return {description.grid, description.hamiltonian, component.key, listener};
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

SpareMemory spare_memory_for_initial_state(const Description& description) {
  const Listener nobody;
  SpareMemory spare;
  for (const Component& component : description.initial) {
    const int for_mixing = &component == &description.initial.front() ? 0 : 1;
    const auto* const equilibrium = std::get_if<Equilibrium>(&component.state);
    const int for_cooling = equilibrium != nullptr && equilibrium->is_quantum ? 1 : 0;
    spare.states = std::max(spare.states, for_mixing + for_cooling);
    spare.cpu_tables = std::max(spare.cpu_tables, for_cooling);
    if (const auto* const stored = std::get_if<StoredState>(&component.state)) {
      spare.host_bytes =
          std::max(spare.host_bytes,
                   initial::host_bytes(*stored, context_of(component, description, nobody)));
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
    if (!part) part = backend.make_state(description.grid);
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
