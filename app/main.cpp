#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <array>
#include <csignal>
#include <new>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "core/errors.hpp"

namespace {

constexpr int exit_done = 0;
constexpr int exit_failed = 1;
constexpr int exit_bad_input = 2;

/// What is wrong with a command line that does not parse.
std::string explain(const CLI::ParseError& error, const CLI::App& app) {
  constexpr std::array planned{"check",  "converge", "sweep",         "report",
                               "schema", "--resume", "--max-walltime"};
  const std::vector<std::string> unexpected = app.remaining(true);
  if (unexpected.empty()) return error.what();
  const std::string word = unexpected.front().substr(0, unexpected.front().find('='));
  if (std::ranges::count(planned, word) > 0) return word + " is not supported yet";
  if (!app.get_subcommands().empty() || word.starts_with('-')) return word + " was not expected";
  return word + " is not a command; write wigner_sim run CONFIG";
}

int dispatch(int argc, char** argv) {
  CLI::App app("Solves for the Wigner function W(x, y, p_x, p_y) of a quantum system.",
               "wigner_sim");
  app.set_version_flag("--version", "wigner_sim " + wigner::program_version());
  app.require_subcommand(0, 1);
  app.footer("Exit status: 0 done, 1 failed while running, 2 bad input (nothing was written).");

  wigner::RunOptions options;
  CLI::App* const run = app.add_subcommand("run", "Run a config and write its results");
  run->add_option("CONFIG", options.config, "The TOML config")->required()->type_name("");
  run->add_option("--set", options.overrides, "Override a key, as in time.step=0.005; repeatable")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  run->add_option("--output", options.output, "Where the results go (default: results/<config>)")
      ->type_name("DIR")
      ->check([](const std::string& path) { return path.empty() ? "the path is empty" : ""; });
  run->add_flag("--overwrite", options.overwrite, "Replace results that are already there");
  run->add_flag("--quiet", options.quiet, "Print only warnings and errors");
  const CLI::App* const info = app.add_subcommand("info", "Show the build and the hardware");

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw wigner::InputError(explain(error, app) + "; see wigner_sim " +
                             (run->parsed() ? "run --help" : "--help"));
  }

  if (run->parsed()) {
    wigner::run_command(options);
  } else if (info->parsed()) {
    wigner::info_command();
  } else {
    throw wigner::InputError("no command; try wigner_sim run CONFIG, or wigner_sim --help");
  }
  return exit_done;
}

}  // namespace

int main(int argc, char** argv) {
  // A closed log or a limit on file sizes then fails a write, and does not kill the run.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return dispatch(argc, argv);
  } catch (const wigner::InputError& error) {
    wigner::print_error(error.what());
    return exit_bad_input;
  } catch (const std::bad_alloc&) {
    wigner::print_error("out of memory; use fewer points");
  } catch (const std::exception& error) {
    wigner::print_error(error.what());
  }
  return exit_failed;
}
