#include <iostream>

#include "app/commands.hpp"
#include "app/config/text_file.hpp"
#include "app/run.hpp"

namespace wigner {

ExitStatus run_command(const Options& options) {
  const StopRequest stop(options.max_walltime);
  config::Config config = config::parse_config(config::read_text_file(options.config),
                                               options.config, options.overrides);
  if (!options.output.empty()) {
    config.description.output.directory = config::resolve_path(options.output, "");
  }
  OldResults old_results = options.resume ? OldResults::resume : OldResults::refuse;
  if (options.overwrite) old_results = OldResults::overwrite;

  Console console(options.quiet ? Verbosity::warnings_only : Verbosity::all);
  const std::optional<Outcome> outcome = run(config, old_results, stop, console);
  if (!outcome) return ExitStatus::done;
  if (!options.quiet) std::cout << summarize(config.description, *outcome) << std::flush;
  if (outcome->ending == Ending::doubtful) throw RunError(after_a_doubt);
  return outcome->ending == Ending::stopped ? ExitStatus::stopped : ExitStatus::done;
}

}  // namespace wigner
