#include "app/run.hpp"

#include "outputs/disk_need.hpp"
#include "outputs/initial_files.hpp"
#include "outputs/results_directory.hpp"
#include "outputs/resumption.hpp"
#include "report/report.hpp"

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
  take_checksums(config.description);
  open_initial_files(config);
  if (old_results != OldResults::resume) return;
  config.notes.push_back(config.directory.string() +
                         " holds no checkpoint, so the run starts afresh");
}

std::string note_on(const Progress& progress) {
  const auto& [timeline, step, is_half_kick_ahead, health] = progress;
  return fmt::format("resuming at step {} of {}, t = {:.9g}, with the stored step of {:.9g}{}",
                     step, timeline.steps, timeline.time(step), timeline.step_size,
                     timeline.last_equal_step() == timeline.steps ? "" : " and a shorter last one");
}

/// Closes the output however it ends.
Ending advance_to_the_end(Simulation& simulation, RunOutput& output, Console& console) {
  try {
    const Ending ending = simulation.advance(simulation.description().timeline.end);
    console.clear_progress();
    output.end(ending);
    return ending;
  } catch (const std::exception& error) {
    try {
      output.fail(error.what());
    } catch (const std::exception& also) {
      if (std::string_view(also.what()) != error.what()) console.error(also.what());
    }
    throw;
  }
}

/// All checks come before the first write. Without a resumption it starts afresh.
Outcome carry_out(config::Config& config, RunDirectory& directory, const Resumption* resumption,
                  OldResults old_results, Report report, Console& console, Observer* other) {
  const Stopwatch stopwatch;
  const Description& description = config.description;
  const DiskNeed need(description, Series(description).quantities().size());
  if (const auto warning = need.warning(directory)) config.warnings.push_back(*warning);
  console.announce(config);
  Simulation simulation =
      resumption == nullptr
          ? Simulation(description, {&console})
          : Simulation(description, resumption->checkpoint.progress,
                       [&](State& state) { resumption->load(state); }, {&console});
  if (resumption != nullptr && simulation.must_stop_for_a_finding())
    return {Ending::warned, {}, ""};

  const auto in_use = simulation.setup().hardware.use();
  const Counts kept = resumption == nullptr ? Counts{} : resumption->checkpoint.counts;
  const Provenance provenance =
      provenance_of(config, simulation.setup(),
                    resumption == nullptr ? list_of_inputs(description) : resumption->inputs);
  if (resumption == nullptr) {
    directory.start_afresh(provenance.config, old_results);
  } else {
    directory.go_on_from(resumption->path, kept.snapshots, provenance.config);
  }

  Outcome outcome;
  std::vector<std::string> warnings;
  const auto has_report = [&] {
    return report == Report::at_the_end && write_closing_report(directory.path(), console);
  };
  try {
    RunOutput output(directory, config, provenance, simulation, kept);
    simulation.observers.push_back(&output);
    if (other != nullptr) simulation.observers.push_back(other);
    const Ending ending = advance_to_the_end(simulation, output, console);
    outcome = {ending, simulation.progress().health,
               summarize(simulation, ending, console.stop_reason().value_or(""),
                         stopwatch.seconds(), directory.path().string(), output.counts())};
    warnings = output.warnings();
  } catch (const RunError&) {
    if (directory.is_lost() || !exists(directory.projections())) throw;
    console.note("the results so far are kept in " + directory.path().string());
    has_report();
    throw;
  }
  if (has_report()) outcome.summary += labelled_line("report", directory.report().string());
  for (const std::string& warning : warnings) outcome.summary += labelled_line("warning", warning);
  return outcome;
}

}  // namespace

Outcome run(config::Config& config, OldResults old_results, Report report, Console& console,
            Observer* other) {
  return config::locating_errors(config, [&]() -> Outcome {
    RunDirectory directory(config.directory);
    directory.claim(old_results);
    console.results_are_in(directory.path());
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
      return {};
    }
    const auto* const resumption = std::get_if<Resumption>(&stored);
    if (resumption == nullptr) {
      prepare_fresh_start(config, directory, old_results);
    } else {
      config.notes = {note_on(resumption->checkpoint.progress)};
    }
    return carry_out(config, directory, resumption, old_results, report, console, other);
  });
}

ExitStatus Outcome::exit_status() const {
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
