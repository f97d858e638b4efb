#include "app/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"

namespace wigner {
namespace {

std::string count_of(Index count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

bool conserves_energy(const Description& description) {
  const Hamiltonian& h = description.hamiltonian;
  return !(h.kinetic.variables() | h.potential.variables()).contains(Variable::time) &&
         description.environment.is_reversible();
}

}  // namespace

void Drift::add(const std::vector<double>& values) {
  for (const double value : values) {
    first = first.value_or(value);
    last = value;
    largest = std::max(largest, std::abs(value - *first));
  }
}

std::string summarize(const Description& description, const Statistics& statistics,
                      std::string_view hardware, double total_seconds,
                      const std::vector<std::string>& warnings) {
  const Drift& energy = statistics.energy;
  std::string points;
  for (const Axis axis : description.grid.axes()) {
    points += fmt::format("{}{}", points.empty() ? "" : " x ", description.grid[axis].points);
  }
  const double cell_steps_per_second =
      static_cast<double>(description.grid.cells()) / statistics.seconds_per_step();

  std::string text =
      fmt::format("Finished {} to t = {:.9g} in {}.\n", count_of(statistics.steps, "step"),
                  description.timeline.end, format_duration(total_seconds));
  const auto line = [&](std::string_view label, const std::string& content) {
    text += fmt::format("  {:9}{}\n", label, content);
  };
  line("grid", fmt::format("{}, on {}", points, hardware));
  line("energy",
       fmt::format("{:.9g} to {:.9g}, drift at most {:.2g}{}", energy.first.value_or(0),
                   energy.last, energy.largest,
                   conserves_energy(description) ? "" : " (not conserved in this system)"));
  line("norm", description.environment.absorption.vanishes()
                   ? fmt::format("drift at most {:.2g}", statistics.norm.largest)
                   : fmt::format("{:.9g} is left, and the rest is absorbed", statistics.norm.last));
  line("speed", fmt::format("{} a step, {:.3g} cell steps a second",
                            format_duration(statistics.seconds_per_step()), cell_steps_per_second));
  line("results",
       fmt::format("{}: observables.h5, projections.h5 ({}), {}",
                   description.output.directory.string(), count_of(statistics.frames, "frame"),
                   count_of(statistics.snapshots, "snapshot")));
  for (const std::string& warning : warnings) line("warning", warning);
  return text;
}

}  // namespace wigner
