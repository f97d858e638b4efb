#include "app/run.hpp"
#include "support/text.hpp"

namespace wigner {

std::string summarize(const Simulation& simulation, Ending ending,
                      const std::optional<accuracy::Verdict>& verdict,
                      const std::string& stop_reason, double seconds, const std::string& directory,
                      const Counts& counts) {
  const auto& [timeline, step, is_half_kick_ahead, health] = simulation.progress();
  const Description& description = simulation.description();
  const Speed& speed = simulation.speed();
  std::string text;
  if (ending == Ending::finished) {
    text = fmt::format("Finished {} to t = {:.9g}{} in {}.\n", format_count(step, "step"),
                       timeline.end,
                       speed.steps == step ? "" : fmt::format(", the last {}", speed.steps),
                       format_duration(seconds));
  } else {
    const bool is_on_request = ending == Ending::stopped;
    text = fmt::format("Stopped by {} at step {} of {}, t = {:.9g}, after {}.{}\n",
                       is_on_request ? stop_reason : "a warning", step, timeline.steps,
                       simulation.time(), format_duration(seconds),
                       is_on_request ? " --resume goes on from there." : "");
  }
  const auto line = [&](std::string_view label, const std::string& content) {
    text += labelled_line(label, content);
  };
  const PropagatorKind kind = simulation.setup().choice.kind;
  line("grid", fmt::format("{}, on {} ({})", format_points(description.grid), name_of(kind),
                           simulation.setup().hardware.name_for(simulation.setup().choice)));
  const bool has_errors = verdict && !verdict->errors.empty();
  if (has_errors) {
    const accuracy::Error worst = std::ranges::max(verdict->errors, {}, &accuracy::Error::excess);
    line("errors", fmt::format("up to {:.1e} of the scale (for {}), at a tolerance of {}",
                               worst.size / std::max(worst.scale, 1e-300), worst.name,
                               description.accuracy.tolerance.value_or(0)));
  }
  const Drift energy("energy", health);
  const char* const not_conserved = has_errors
                                        ? " (not conserved here)"
                                        : " (not conserved here, so check the step with converge)";
  line("energy", fmt::format("{:.9g} to {:.9g}, drift at most {:.2g}{}", energy.first, energy.last,
                             energy.largest, description.conserves_energy() ? "" : not_conserved));
  const Drift norm("norm", health);
  line("norm", description.conserves_norm()
                   ? fmt::format("drift at most {:.2g}", norm.largest)
                   : fmt::format("{:.9g} is left, and the rest is absorbed", norm.last));
  const Peak edge = peak_edge_weight(health);
  const Peak tail = peak_spectral_tail(health);
  line("edges", fmt::format("weight at most {:.2g} (on {}), spectral tail at most {:.2g} (on {})",
                            edge.value, name_of(edge.axis), tail.value, name_of(tail.axis)));

  if (const double each = speed.seconds_per_step(); each > 0) {
    line("speed", fmt::format("{} a step, {:.3g} cell steps a second", format_duration(each),
                              static_cast<double>(description.grid.cells()) / each));
  }
  line("results",
       fmt::format("{}: observables.h5, projections.h5 ({}), {}{}", directory,
                   format_count(counts.frames, "frame"), format_count(counts.snapshots, "snapshot"),
                   ending == Ending::finished ? "" : ", checkpoint.h5"));
  return text;
}

}  // namespace wigner
