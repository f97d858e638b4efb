#include <omp.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <csignal>
#include <iostream>

#include "app/commands.hpp"
#include "app/converge/converge.hpp"
#include "app/run.hpp"
#include "app/sweep/worker.hpp"
#include "report/report.hpp"
#include "simulation/team/team.hpp"
#include "support/host.hpp"
#include "support/text.hpp"

namespace wigner {
namespace {

/// What is wrong with a command line that does not parse.
std::string explain(const CLI::ParseError& error, const CLI::App& app) {
  const std::vector<std::string> unexpected = app.remaining(true);
  if (unexpected.empty()) return error.what();
  const std::string word = unexpected.front().substr(0, unexpected.front().find('='));
  if (!app.get_subcommands().empty() || word.starts_with('-')) return word + " was not expected";
  return word + " is not a command; write wigner_sim run CONFIG";
}

CLI::App* add_config_command(CLI::App& app, const char* name, const char* purpose,
                             Options& options) {
  CLI::App* const command = app.add_subcommand(name, purpose);
  command->add_option("CONFIG", options.config, "The TOML config")->required()->type_name("");
  command
      ->add_option("--set", options.overrides, "Override a key, as in time.step=0.005; repeatable")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  return command;
}

void add_output_options(CLI::App* command, const char* meaning, Options& options) {
  command->add_option("--output", options.output, meaning)
      ->type_name("DIR")
      ->check([](const std::string& path) { return path.empty() ? "the path is empty" : ""; });
  command->add_flag("--overwrite", options.overwrite, "Replace results that are already there");
}

CLI::App* add_running_command(CLI::App& app, const char* name, const char* purpose,
                              Options& options) {
  CLI::App* const run = add_config_command(app, name, purpose, options);
  add_output_options(run, "Where the results go (default: results/<config>)", options);
  run->add_flag("--resume", options.resume, "Go on from the checkpoint, if there is one")
      ->excludes("--overwrite");
  run->add_option("--max-walltime", options.max_walltime, "Stop with a checkpoint after this long")
      ->type_name("SECONDS")
      ->check([](const std::string& text) {
        double seconds = 0;
        const bool is_valid = CLI::detail::lexical_cast(text, seconds) && seconds >= 0;
        return is_valid ? "" : "expected a number of seconds, such as 3600";
      });
  run->add_flag("--quiet", options.quiet, "Print only warnings and errors");
  return run;
}

void add_sweep_options(CLI::App* sweep, SweepOptions& options) {
  sweep->add_option("--jobs", options.jobs, "Workers (default: one for each GPU or core)")
      ->type_name("N")
      ->check(CLI::Range(1, 4096).description(""));
  CLI::Option* const devices =
      sweep->add_option("--devices", options.devices, "The GPUs to use (default: all)")
          ->type_name("0,1")
          ->delimiter(',')
          ->allow_extra_args(false)
          ->check(CLI::Range(0, 1023).description(""));
  sweep->add_flag("--skip-failed", options.skip_failed, "Do not try failed runs again")
      ->needs("--resume");
  sweep
      ->add_option("--submission", options.submission,
                   "Do not try again the runs that have failed under this name")
      ->type_name("NAME")
      ->check([](const std::string& name) {
        return name.find('\n') == std::string::npos ? "" : "expected a name of one line";
      })
      ->needs("--resume");
  const std::array parts{
      sweep->add_flag("--count", options.count, "Validate, and print the number of runs"),
      sweep->add_flag("--freeze", options.freeze,
                      "Store the config for queued jobs, and print its path"),
      sweep->add_option("--index", options.index, "Make only this run, or these; the first is 0")
          ->type_name("I|I-J"),
      sweep->add_flag("--collect", options.collect, "Write sweep.h5 from the runs so far"),
      sweep->add_flag("--slurm", options.slurm, "Freeze, and print a job-array script")};
  for (std::size_t i = 0; i < parts.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) parts[i]->excludes(parts[j]);
  }
  parts.back()->excludes(devices);
  sweep->add_option("--tasks", options.tasks, "The most tasks in that array (default: 1000)")
      ->type_name("N")
      ->check(CLI::Range(1, 100'000).description(""))
      ->needs(parts.back());
}

ExitStatus run_command(const Options& options) {
  const StopRequest stop(options.max_walltime);
  config::Config config = options.source().parse();
  if (!options.output.empty()) config.directory = config::resolve_path(options.output, "");
  if (config.sweep) {
    config.notes.push_back("this runs the base values alone; wigner_sim sweep makes the " +
                           format_count(config.sweep->count(), "run") + " of [sweep]");
  }
  Console console(options.verbosity(), &stop);
  const Outcome outcome = run(config, options.old_results(), Report::at_the_end, console);
  if (!options.quiet) std::cout << outcome.summary << std::flush;
  return outcome.exit_status();
}

std::string converge_command(const Options& options) {
  const StopRequest stop;
  Console console(Verbosity::all, &stop);
  return table_of(converge::study(options.source(), config::resolve_path(options.output, ""),
                                  options.old_results(), console));
}

ExitStatus dispatch(int argc, char** argv) {
  CLI::App app("Solves for the Wigner function W(x, y, p_x, p_y) of a quantum system.",
               "wigner_sim");
  app.set_version_flag("--version", "wigner_sim " + program_version());
  app.require_subcommand(0, 1);
  app.footer(
      "Exit status: 0 done, 1 failed while running, 2 bad input (nothing was written),\n"
      "75 stopped on request.");

  Options options;
  const CLI::App* const run =
      add_running_command(app, "run", "Run a config and write its results", options);
  SweepOptions sweep_options;
  CLI::App* const sweep =
      add_running_command(app, "sweep", "Run it with each of the values of its [sweep]", options);
  add_sweep_options(sweep, sweep_options);
  CLI::App* const check = add_config_command(
      app, "check", "Validate a config, and say what its run would take", options);
  int processes = 1;
  check->add_option("--processes", processes, "If so many processes share the grid")
      ->type_name("N")
      ->check(CLI::Range(1, static_cast<int>(most_points)).description(""));
  CLI::App* const converge =
      add_config_command(app, "converge", "Estimate the errors from step, points and box", options);
  add_output_options(converge, "Keep the four runs there", options);
  CLI::App* const report = app.add_subcommand("report", "Write report.html again");
  report->add_option("DIR", options.output, "The results of a run or a sweep")
      ->required()
      ->type_name("");
  CLI::App* const schema = app.add_subcommand("schema", "Print the JSON Schema of a config");
  bool as_markdown = false;
  schema->add_flag("--markdown", as_markdown, "Print the table of keys instead");
  const CLI::App* const info = app.add_subcommand("info", "Show the build and the hardware");

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return ExitStatus::done;
  } catch (const CLI::ParseError& error) {
    const std::vector<CLI::App*> given = app.get_subcommands();
    throw InputError(explain(error, app) + "; see wigner_sim " +
                     (given.empty() ? "" : given.front()->get_name() + " ") + "--help");
  }

  if (run->parsed()) return run_command(options);
  ExitStatus status = ExitStatus::done;
  if (sweep->parsed()) {
    status = sweep_command(options, sweep_options);
  } else if (check->parsed()) {
    Console console(Verbosity::all);
    std::cout << wigner::check(options.source(), console, processes).summary;
  } else if (converge->parsed()) {
    std::cout << converge_command(options);
  } else if (report->parsed()) {
    std::cout << write_report(config::resolve_path(options.output, "")).string() << '\n';
  } else if (schema->parsed()) {
    std::cout << (as_markdown ? config::reference_page() : config::json_schema());
  } else if (info->parsed()) {
    info_command();
  } else {
    throw InputError("no command; try wigner_sim run CONFIG, or wigner_sim --help");
  }
  if (!std::cout.flush()) throw RunError("cannot write to the standard output");
  return status;
}

/// For any process of a team but the first.
ExitStatus follow(Team& team) {
  const StopRequest stop;
  if (const std::optional<std::string> error = team.serve()) {
    print_message("error", *error);
    team.processes().abort(ExitStatus::failed);
  }
  return ExitStatus::done;
}

ExitStatus start(std::span<char*> arguments, std::optional<Team>& team) {
  Hdf5File::skip_clean_up_at_exit();
  omp_set_num_threads(default_threads());
  if (arguments.size() == 2 && std::string_view(arguments[1]) == sweep::worker_argument)
    return sweep::serve();
  // The tasks of a sweep are independent, whoever starts them.
  const auto names_a_task = [](std::string_view word) { return word.starts_with("--index"); };
  if (std::ranges::none_of(arguments, names_a_task)) {
    if (auto processes = join_processes(arguments)) team.emplace(std::move(processes));
  }
  if (team && team->processes().rank > 0) return follow(*team);
  if (team) slabs::Transport::asked_for();
  return dispatch(static_cast<int>(arguments.size()), arguments.data());
}

ExitStatus start_and_report(std::span<char*> arguments, std::optional<Team>& team) {
  try {
    return start(arguments, team);
  } catch (const std::exception&) {
    const auto [status, message] = result_of_exception();
    print_message(status == ExitStatus::stopped ? "note" : "error", message);
    return status;
  }
}

}  // namespace
}  // namespace wigner

int main(int argc, char** argv) {
  // A closed log or a limit on file sizes then fails a write, and does not kill the run.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);  // If it is ignored, the status of a child is lost.
  std::optional<wigner::Team> team;
  const wigner::ExitStatus status = wigner::start_and_report(std::span(argv, argc), team);
  if (team && team->processes().rank == 0) team->end(status);
  wigner::Hardware::close_gpus();
  return static_cast<int>(status);
}
