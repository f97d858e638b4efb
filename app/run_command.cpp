#include <fmt/format.h>

#include <iostream>

#include "app/commands.hpp"
#include "app/config/text_file.hpp"
#include "app/run.hpp"
#include "core/text.hpp"

namespace wigner {

ExitStatus run_command(const Options& options) {
  const StopRequest stop(options.max_walltime);
  config::Config config = config::parse_config(config::read_text_file(options.config),
                                               options.config, options.overrides);
  if (!options.output.empty()) {
    config.description.output.directory = config::resolve_path(options.output, "");
  }
  config.description.output.has_report = true;
  if (config.sweep) {
    config.notes.push_back(
        fmt::format("this runs the base values alone; wigner_sim sweep makes the {} of [sweep]",
                    format_count(config.sweep->count(), "run")));
  }

  Console console(options.verbosity());
  Hardware hardware;
  const std::optional<Outcome> outcome =
      run(config, options.old_results(), stop, hardware, console);
  if (outcome && !options.quiet) std::cout << summarize(config.description, *outcome) << std::flush;
  return exit_status_of(outcome);
}

}  // namespace wigner
