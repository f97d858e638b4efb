#include "app/summary.hpp"

#include <fmt/format.h>

#include "core/text.hpp"

namespace wigner {
namespace {

std::string headline(const Outcome& outcome) {
  const auto& [timeline, step, is_in_flight, findings] = outcome.progress;
  const std::string duration = format_duration(outcome.seconds);
  if (outcome.ending == Ending::finished) {
    const std::string own =
        outcome.speed.steps == step ? "" : fmt::format(", the last {}", outcome.speed.steps);
    return fmt::format("Finished {} to t = {:.9g}{} in {}.\n", format_count(step, "step"),
                       timeline.end, own, duration);
  }
  const bool is_on_request = outcome.ending == Ending::stopped;
  return fmt::format("Stopped by {} at step {} of {}, t = {:.9g}, after {}.{}\n",
                     is_on_request ? outcome.stop_reason : "a warning", step, timeline.steps,
                     timeline.time(step), duration,
                     is_on_request ? " --resume goes on from there." : "");
}

}  // namespace

std::string format_points(const Grid& grid) {
  std::string points;
  for (const Axis axis : grid.axes()) {
    points += fmt::format("{}{}", points.empty() ? "" : " x ", grid[axis].points);
  }
  return points;
}

std::string labelled_line(std::string_view label, std::string_view content) {
  return fmt::format("  {:12}{}\n", label, content);
}

std::string summarize(const Description& description, const Outcome& outcome) {
  const Findings& findings = outcome.progress.findings;
  std::string text = headline(outcome);
  const auto line = [&](std::string_view label, const std::string& content) {
    text += labelled_line(label, content);
  };
  line("grid", fmt::format("{}, on {}", format_points(description.grid), outcome.hardware));

  const Drift energy("energy", findings);
  line("energy", fmt::format("{:.9g} to {:.9g}, drift at most {:.2g}{}", energy.first, energy.last,
                             energy.largest,
                             description.conserves_energy()
                                 ? ""
                                 : " (not conserved here, so check the step with converge)"));
  const Drift norm("norm", findings);
  line("norm", description.environment.absorption.vanishes()
                   ? fmt::format("drift at most {:.2g}", norm.largest)
                   : fmt::format("{:.9g} is left, and the rest is absorbed", norm.last));
  const Peak edge = peak_edge_weight(findings);
  const Peak tail = peak_spectral_tail(findings);
  line("edges", fmt::format("weight at most {:.2g} (on {}), spectral tail at most {:.2g} (on {})",
                            edge.value, name_of(edge.axis), tail.value, name_of(tail.axis)));

  if (const double seconds = outcome.speed.seconds_per_step(); seconds > 0) {
    line("speed", fmt::format("{} a step, {:.3g} cell steps a second", format_duration(seconds),
                              static_cast<double>(description.grid.cells()) / seconds));
  }
  line("results", fmt::format("{}: observables.h5, projections.h5 ({}), {}{}",
                              description.output.directory.string(),
                              format_count(outcome.counts.frames, "frame"),
                              format_count(outcome.counts.snapshots, "snapshot"),
                              outcome.ending == Ending::finished ? "" : ", checkpoint.h5"));
  if (outcome.has_report)
    line("report", RunDirectory(description.output.directory).report().string());
  for (const std::string& warning : outcome.warnings) line("warning", warning);
  return text;
}

}  // namespace wigner
