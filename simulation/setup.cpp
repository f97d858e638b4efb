#include "simulation/setup.hpp"

#include "physics/preparation.hpp"

namespace wigner {
namespace {

Problem problem_of(const Description& description, const Series& series,
                   const GridMonitor& monitor) {
  return {description.grid, real_time(description),
          FactoredProbes(series.probes(), monitor.probes()), description.compute.precision};
}

}  // namespace

Problem problem_of(const Description& description) {
  const Description stepped = prepared(description);
  return problem_of(stepped, Series(stepped), GridMonitor(stepped));
}

Setup::Setup(Description given, const SpareMemory& spare)
    : description(std::move(given)),
      stepped(prepared(description)),
      hardware(description.compute),
      series(stepped),
      grid_monitor(stepped),
      problem(problem_of(stepped, series, grid_monitor)),
      choice(
          choose_propagator(problem, description.compute.propagator, hardware.resources(), spare)),
      series_monitor(stepped, series) {
  Hardware::require_within_batch(choice.need);
  if (description.accuracy.awaits_choices)
    throw InputError("the grid or the step is left out; pass the description through settled()");
}

std::string examine_initial_state(const Description& given, Effort effort,
                                  const Listener& listener) {
  const Description description = prepared(given);
  check_initial_state(description, listener);
  const auto is_packet = [](const Component& part) {
    return std::holds_alternative<Packet>(part.state);
  };
  if (std::ranges::all_of(description.initial, is_packet)) return "checked against the grid";

  const Hardware hardware(description.compute);
  const auto in_use = hardware.use();
  const Problem problem = problem_of(description);
  const SpareMemory spare = spare_memory_for_initial_state(description);
  const auto choose =
      [&](std::optional<PropagatorKind> asked_for) -> std::optional<PropagatorKind> {
    try {
      return choose_propagator(problem, asked_for, hardware.resources(), spare).kind;
    } catch (const KeyError&) {
      return std::nullopt;
    }
  };
  std::optional<PropagatorKind> builder = choose(description.compute.propagator);
  if (!builder) builder = choose(PropagatorKind::cpu);
  if (!builder) return "only partly checked, as this machine cannot hold it";

  constexpr Index most_cells_to_cool = Index{1} << 22;
  const auto needs_cooling = [](const Component& part) {
    const auto* const equilibrium = std::get_if<Equilibrium>(&part.state);
    return equilibrium != nullptr && equilibrium->is_quantum;
  };
  if (effort == Effort::brief && builder == PropagatorKind::cpu &&
      description.grid.cells() > most_cells_to_cool &&
      std::ranges::any_of(description.initial, needs_cooling)) {
    return "only partly checked, as cooling it takes long without a GPU";
  }
  build_initial_state(description, hardware.backend(*builder), listener);
  return "built, and checked against the grid";
}

}  // namespace wigner
