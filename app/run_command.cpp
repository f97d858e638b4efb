#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "app/backend.hpp"
#include "app/commands.hpp"
#include "app/config/config.hpp"
#include "app/config/text_file.hpp"
#include "app/time_loop.hpp"
#include "core/equation.hpp"
#include "initial/initial_state.hpp"
#include "observables/frames.hpp"
#include "observables/sampling.hpp"
#include "observables/steady_state.hpp"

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

void require_sources_kept(const Description& description, const RunDirectory& directory) {
  for (const Component& component : description.initial) {
    const auto* const stored = std::get_if<StoredState>(&component.state);
    if (stored == nullptr || !directory.would_remove(stored->path)) continue;
    throw KeyError(component.key + ".path",
                   "this run would overwrite the snapshot that it starts from; choose another "
                   "directory with --output");
  }
}

void run(const config::Config& config, const RunOptions& options) {
  const Stopwatch stopwatch;
  const Description& description = config.description;
  const Grid& grid = description.grid;

  // All checks come before the first write, and the cheap ones first.
  const Series series(description);
  const RunDirectory directory(description.output.directory, options.overwrite);
  require_sources_kept(description, directory);
  Problem problem{grid, real_time(description), FactoredProbes(series.probes()),
                  description.compute.precision};
  const Hardware hardware(description.compute);
  const Choice choice =
      choose_propagator(problem, description.compute.propagator, hardware.resources(),
                        spare_memory_for_initial_state(description));
  require_valid_samples(description);
  std::vector<std::string> warnings = config.warnings;
  check_initial_state(
      description,
      {.warning = [&](const std::string& text) { warnings.push_back(text); }, .progress = nullptr});
  std::ranges::copy(check_classical_slopes(description), std::back_inserter(warnings));
  std::ranges::copy(check_steady_state(description), std::back_inserter(warnings));

  Console console(options.quiet);
  for (const std::string& note : config.notes) console.note(note);
  if (!description.compute.propagator) {
    console.note(
        fmt::format("auto chose the {} propagator, because {}", name_of(choice.kind),
                    choice.why_not_faster.empty() ? "it is the fastest" : choice.why_not_faster));
  }
  for (const std::string& warning : warnings) console.warning(warning);

  const Backend backend = hardware.backend(choice.kind);
  const auto state = build_initial_state(
      description, backend,
      {.warning = [&](const std::string& text) { console.warning(text); },
       .progress = [&](double done,
                       const std::string& status) { console.show_progress(done, status); }});
  const auto propagator = backend.make_propagator(std::move(problem), *state);

  const Provenance provenance{.program_version = program_version(),
                              .config = config.document.resolved_text(),
                              .hbar = description.hamiltonian.hbar,
                              .propagator = std::string(name_of(choice.kind)),
                              .precision = std::string(name_of(description.compute.precision)),
                              .device = hardware.name_for(choice.kind)};
  RunOutput output(directory, provenance, grid, series.quantities(), frame_quantities(grid),
                   choice.spare_host_bytes / 2);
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
