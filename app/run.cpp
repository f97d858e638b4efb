#include "app/run.hpp"

#include "app/disk_runner.hpp"
#include "outputs/initial_files.hpp"
#include "outputs/results_directory.hpp"
#include "outputs/resumption.hpp"
#include "report/report.hpp"
#include "support/text.hpp"

namespace wigner {
namespace {

void prepare_fresh_start(config::Config& config, const RunDirectory& directory,
                         OldResults old_results) {
  for (const StoredState* const stored : config.description.stored_states()) {
    if (!directory.would_remove(stored->path)) continue;
    throw KeyError(stored->key,
                   "this run would overwrite the snapshot that it starts from; choose another "
                   "directory with --output");
  }
  for (const TableFile& file : config.description.tables) {
    if (!directory.would_remove(file.path)) continue;
    throw KeyError(file.key,
                   "this run would overwrite that file; choose another directory with --output");
  }
  take_checksums(config.description);
  open_initial_files(config);
  if (old_results != OldResults::resume) return;
  config.notes.push_back(config.directory.string() +
                         " holds no checkpoint, so the run starts afresh");
}

void open_for_companions(config::Config& config) {
  for (const StoredState* const stored : config.description.stored_states()) {
    if (!stored->checksum.empty()) continue;
    throw KeyError(
        stored->key,
        fmt::format(
            "{} is gone, and the runs that estimate the errors start from it again; restore it",
            stored->path.string()));
  }
  open_initial_files(config);
}

std::string note_on(const Progress& progress) {
  const auto& [timeline, step, is_half_kick_ahead, health] = progress;
  return fmt::format("resuming at step {} of {}, t = {:.9g}, with the stored step of {:.9g}{}",
                     step, timeline.steps, timeline.time(step), timeline.step_size,
                     timeline.last_equal_step() == timeline.steps ? "" : " and a shorter last one");
}

/// Closes the output however it ends.
std::optional<accuracy::Verdict> search_to_the_end(DiskRunner& runner, Console& console) {
  try {
    std::optional<accuracy::Verdict> verdict = accuracy::search(runner.first_attempt(), runner);
    console.clear_progress();
    if (RunOutput* const output = runner.output())
      verdict ? output->finish(*verdict) : output->stop(runner.ending());
    return verdict;
  } catch (const Interrupted&) {
    // A signal has come while a companion was building its state, or that is too large for a batch.
    if (runner.output() == nullptr) throw;
    runner.output()->stop(Ending::stopped);
    throw;
  } catch (const std::exception& error) {
    try {
      if (runner.output() != nullptr) runner.output()->fail(error.what());
    } catch (const std::exception& also) {
      if (std::string_view(also.what()) != error.what()) console.error(also.what());
    }
    throw;
  }
}

Outcome carry_out(DiskRunner& runner, const RunDirectory& directory, Report report,
                  Console& console) {
  const Stopwatch stopwatch;
  const auto has_report = [&] {
    return report == Report::at_the_end && write_closing_report(directory.path(), console);
  };
  std::optional<accuracy::Verdict> verdict;
  try {
    verdict = search_to_the_end(runner, console);
  } catch (const RunError&) {
    if (runner.output() == nullptr || directory.is_lost() || !exists(directory.projections()))
      throw;
    console.note("the results so far are kept in " + directory.path().string());
    has_report();
    throw;
  }
  console.end_search();
  const std::string reason = console.stop_reason().value_or("");
  if (runner.simulation() == nullptr) {
    return {Ending::stopped,
            {},
            fmt::format("Stopped by {} in a pilot run, after {}. --resume goes on from there.\n",
                        reason, format_duration(stopwatch.seconds())),
            ""};
  }
  if (runner.output() == nullptr) return {Ending::warned, {}, "", ""};
  const Ending ending = verdict ? Ending::finished : runner.ending();
  Outcome outcome{ending, runner.simulation()->progress().health,
                  summarize(*runner.simulation(), ending, verdict, reason, stopwatch.seconds(),
                            directory.path().string(), runner.output()->counts()),
                  verdict ? verdict->shortfall : ""};
  if (has_report()) outcome.summary += labelled_line("report", directory.report().string());
  for (const std::string& warning : runner.output()->warnings())
    outcome.summary += labelled_line("warning", warning);
  return outcome;
}

}  // namespace

Outcome run(config::Config& config, OldResults old_results, Report report, Console& console,
            Observer* other) {
  return config::locating_errors(config, [&]() -> Outcome {
    RunDirectory directory(config.directory);
    directory.claim(old_results);
    console.results_are_in(directory.path());
    const std::string as_given = config.document.resolved_text();
    const StoredRun stored =
        old_results == OldResults::resume ? find_stored_run(config, directory) : NothingYet{};
    if (const auto* const complete = std::get_if<AlreadyComplete>(&stored)) {
      config.notes.clear();
      console.announce(config);
      console.release_announcements();
      directory.remove_leftovers();
      if (report == Report::at_the_end && !exists(directory.report()))
        write_closing_report(directory.path(), console);
      console.note(
          fmt::format("the run in {} is complete up to t = {:.9g}; a later time.end extends it",
                      directory.path().string(), complete->end));
      return {Ending::finished, {}, "", complete->shortfall};
    }
    const auto* const resumption = std::get_if<Resumption>(&stored);
    if (resumption == nullptr) {
      prepare_fresh_start(config, directory, old_results);
      if (std::holds_alternative<StoredSearch>(stored))
        config.notes = {"resuming the search for a grid and a step"};
    } else {
      if (config.description.accuracy.tolerance) open_for_companions(config);
      config.notes = {note_on(resumption->checkpoint.progress)};
    }
    console.announce(config);
    DiskRunner runner(config, as_given, directory, stored, old_results, console, other);
    return carry_out(runner, directory, report, console);
  });
}

ExitStatus Outcome::exit_status() const {
  if (!shortfall.empty()) throw RunError(std::string(inaccurate_label) + shortfall);
  if (ending != Ending::warned)
    return ending == Ending::finished ? ExitStatus::done : ExitStatus::stopped;
  throw RunError(
      "health.action is \"stop\", and the run has a warning; the results so far are kept. Follow "
      "its remedy, or go on with --resume --set health.action=warn");
}

bool write_closing_report(const std::filesystem::path& directory, Console& console) {
  try {
    write_report(directory);
    return true;
  } catch (const std::exception& error) {
    console.warning(fmt::format("there is no {}: {}. Try again with wigner_sim report", report_name,
                                error.what()));
    return false;
  }
}

}  // namespace wigner
