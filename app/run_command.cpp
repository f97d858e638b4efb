#include <fmt/core.h>

#include <iostream>

#include "app/backend.hpp"
#include "app/commands.hpp"
#include "app/config/config.hpp"
#include "app/config/text_file.hpp"
#include "app/time_loop.hpp"
#include "observables/frames.hpp"
#include "observables/sampling.hpp"
#include "propagators/initial_state.hpp"

namespace wigner {
namespace {

/// Runs the loop, and publishes what it has computed however it ends.
void run_and_publish(TimeLoop& loop, RunOutput& output, Console& console) {
  const auto finish = [&](const char* status) {
    console.clear_progress();
    output.finish({status, console.warnings(), loop.statistics().seconds_per_step()});
  };
  try {
    loop.run();
  } catch (const std::exception&) {
    try {
      finish("failed");
    } catch (const std::exception& also) {
      print_error(also.what());
    }
    throw;
  }
  finish("finished");
}

void run(const config::Config& config, const RunOptions& options) {
  const Stopwatch stopwatch;
  const Description& description = config.description;
  const Grid& grid = description.grid;

  // All checks come before the first write, and the cheap ones first.
  const Series series(description);
  const RunDirectory directory(description.output.directory, options.overwrite);
  Problem problem{grid, real_time(description), FactoredProbes(series.probes())};
  const Hardware hardware(description.compute);
  const Choice choice =
      choose_propagator(problem, description.compute.propagator, hardware.resources());
  require_finite_hamiltonian(description, 0);
  require_finite_observables(description);
  const InitialState initial =
      make_initial_state(description.initial, grid, description.hamiltonian.hbar);

  Console console(options.quiet);
  for (const std::string& note : config.notes) console.note(note);
  if (!description.compute.propagator) {
    console.note(
        fmt::format("auto chose the {} propagator, because {}", name_of(choice.kind),
                    choice.why_not_faster.empty() ? "it is the fastest" : choice.why_not_faster));
  }
  for (const std::string& warning : config.warnings) console.warning(warning);
  for (const std::string& warning : initial.warnings) console.warning(warning);

  const auto propagator = hardware.make_propagator(std::move(problem), choice);
  propagator->fill(initial.w);

  const Provenance provenance{.program_version = program_version(),
                              .config = config.document.resolved_text(),
                              .hbar = description.hamiltonian.hbar,
                              .propagator = std::string(name_of(choice.kind)),
                              .precision = "double",
                              .device = hardware.name_for(choice.kind)};
  RunOutput output(directory, provenance, grid, series.quantities(), frame_quantities());
  TimeLoop loop(description, series, *propagator, output, console);
  run_and_publish(loop, output, console);

  if (options.quiet) return;
  std::cout << summarize(description, loop.statistics(),
                         fmt::format("{} ({})", provenance.propagator, provenance.device),
                         stopwatch.seconds(), console.warnings());
}

}  // namespace

void run_command(const RunOptions& options) {
  config::Config config = config::parse_config(config::read_text_file(options.config),
                                               options.config, options.overrides);
  if (!options.output.empty())
    config.description.output.directory = config::resolve_path(options.output, "");
  try {
    run(config, options);
  } catch (const KeyError& error) {
    throw config.document.locate(error);
  }
}

}  // namespace wigner
