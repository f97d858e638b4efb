#include "app/preflight.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/equation.hpp"
#include "core/text.hpp"
#include "observables/grid_watch.hpp"
#include "observables/sampling.hpp"
#include "observables/steady_state.hpp"

namespace wigner {

Problem problem_of(const Description& description, const Series& series) {
  return {description.grid, real_time(description),
          FactoredProbes(series.probes(), GridWatch(description).probes()),
          description.compute.precision};
}

std::vector<Warning> check_equation(const Description& description) {
  require_valid_samples(description);
  std::vector<Warning> warnings;
  for (std::string& text : check_classical_slopes(description)) {
    warnings.push_back({"wall", std::move(text)});
  }
  std::ranges::copy(check_steady_state(description), std::back_inserter(warnings));
  return warnings;
}

std::string examine_initial_state(const Description& description, const Problem& problem,
                                  const Hardware& hardware, Patience patience,
                                  const Listener& listener) {
  check_initial_state(description, listener);
  const auto is_packet = [](const Component& part) {
    return std::holds_alternative<Packet>(part.state);
  };
  if (std::ranges::all_of(description.initial, is_packet)) return "checked against the grid";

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
  if (patience == Patience::brief && builder == PropagatorKind::cpu &&
      description.grid.cells() > most_cells_to_cool &&
      std::ranges::any_of(description.initial, needs_cooling)) {
    return "only partly checked, as cooling it takes long without a GPU";
  }
  build_initial_state(description, hardware.backend(*builder), listener);
  return "built, and checked against the grid";
}

DiskNeed::DiskNeed(const Description& description, const Series& series) {
  const Timeline& timeline = description.timeline;
  const Output& output = description.output;
  frames = 1 + timeline.multiples_of(output.projection_interval);
  snapshots = output.snapshots ? 1 : 0;
  if (output.snapshots && output.snapshot_interval) {
    snapshots += timeline.multiples_of(*output.snapshot_interval);
  }
  const Index rows = 1 + parts_of(timeline.steps, description.observables.every);
  const double of_series = static_cast<double>(rows) *
                           static_cast<double>(series.quantities().size() + 1) * sizeof(double);
  const double of_frames = static_cast<double>(frames) * frame_bytes(description.grid);
  const double of_state = description.grid.bytes(real_bytes(description.compute.precision));
  at_the_end = of_series + of_frames + static_cast<double>(snapshots) * of_state;

  // While a file is replaced there are the old one, the new one, and for these two the one that
  // grows. The final snapshot takes the place of a new checkpoint.
  at_most = at_the_end + of_series + of_frames + std::max(of_series, of_frames) +
            (output.snapshots ? 1 : 2) * of_state;
}

std::optional<std::string> DiskNeed::warning(const RunDirectory& directory) const {
  const std::optional<double> room = directory.room_in_bytes();
  if (!room || *room >= at_most) return std::nullopt;
  return fmt::format(
      "the disk of {} has room for {}, but the results take {}, and up to {} with checkpoints and "
      "copies while the run lasts; free some space, choose another with --output, or store less "
      "through [output] and observables.every",
      directory.path().string(), format_bytes(*room), format_bytes(at_the_end),
      format_bytes(at_most));
}

}  // namespace wigner
