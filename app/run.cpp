#include "app/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "app/backend.hpp"
#include "app/commands.hpp"
#include "app/input_files.hpp"
#include "app/preflight.hpp"
#include "app/report.hpp"
#include "app/resumption.hpp"
#include "initial/initial_state.hpp"
#include "observables/frames.hpp"

namespace wigner {
namespace {

constexpr const char* after_a_doubt =
    "health.action is \"stop\", and the run has a warning; the results so far are kept. Follow "
    "its remedy, or go on with --resume --set health.action=warn";

void require_sources_kept(const Description& description, const RunDirectory& directory) {
  for (const Component& component : description.initial) {
    const auto* const stored = std::get_if<StoredState>(&component.state);
    if (stored == nullptr || !directory.would_remove(stored->path)) continue;
    throw KeyError(component.key + ".path",
                   "this run would overwrite the snapshot that it starts from; choose another "
                   "directory with --output");
  }
}

void announce_unused(const config::Config& config, Console& console) {
  std::set<std::string> said;
  for (const std::string& note : config.unused) {
    if (said.insert(note).second) console.note(note);
  }
  for (const std::string& warning : config.warnings) console.warning(warning);
}

/// A run in a directory that it has claimed. All checks come before the first write, and the cheap
/// ones first.
class Run {
 public:
  /// Without a resumption it starts afresh.
  Run(const config::Config& config, RunDirectory& directory, OldResults old_results,
      const Resumption* resumption, Hardware& hardware, Console& console)
      : config_(config),
        description_(config.description),
        directory_(directory),
        old_results_(old_results),
        resumption_(resumption),
        console_(console),
        start_(resumption != nullptr ? resumption->checkpoint : Checkpoint{}),
        series_(description_),
        problem_(problem_of(description_, series_)),
        hardware_(hardware),
        choice_(choose_propagator(
            problem_, description_.compute.propagator, hardware_.resources(),
            resumption != nullptr ? SpareMemory{} : spare_memory_for_initial_state(description_))) {
  }

  Outcome carry_out(const StopRequest& stop) {
    check();
    announce();
    if (resumption_ != nullptr && stops_for(findings(), description_))
      throw RunError(after_a_doubt);
    const Backend backend = hardware_.backend(choice_.kind);
    backend.expect(problem_);
    const std::unique_ptr<State> state = make_state(backend);
    Stepper stepper(description_, problem_, backend, *state, start_.progress.step,
                    start_.progress.is_in_flight ? Landing::in_flight : Landing::whole_step);
    Health health(description_, series_, findings());

    const Provenance provenance = this->provenance();
    prepare_directory(provenance.config);
    RunOutput output(directory_, provenance, description_.grid, series_.quantities(),
                     frame_quantities(description_.grid), choice_.spare_host_bytes / 2,
                     start_.counts);
    TimeLoop loop(description_, series_, stepper, health, output, console_,
                  steps_between_looks(choice_.kind, description_.grid));
    const Ending ending = loop.run(stop);
    return {.ending = ending,
            .stop_reason = stop.reason().value_or(""),
            .progress = loop.progress(),
            .counts = output.counts(),
            .speed = loop.speed(),
            .seconds = stopwatch_.seconds(),
            .hardware = fmt::format("{} ({})", provenance.propagator, provenance.device),
            .warnings = console_.warnings()};
  }

  [[nodiscard]] bool has_begun_to_write() const { return has_begun_to_write_; }

 private:
  Findings& findings() { return start_.progress.findings; }

  void check() {
    std::vector<Warning>& warnings = findings().warnings;
    const std::vector<Warning> of_equation = check_equation(description_);
    if (resumption_ == nullptr) {
      check_initial_state(
          description_,
          {.warning = [&](Warning warning) { warnings.push_back(std::move(warning)); },
           .progress = nullptr});
    }
    for (const Warning& warning : of_equation) {
      if (std::ranges::count(warnings, warning.text, &Warning::text) == 0)
        warnings.push_back(warning);
    }
  }

  void announce() {
    if (resumption_ == nullptr) {
      for (const std::string& note : config_.notes) console_.note(note);
    } else {
      const Timeline& timeline = description_.timeline;
      const Step step = start_.progress.step;
      console_.note(fmt::format(
          "resuming at step {} of {}, t = {:.9g}, with the stored step of {:.9g}{}", step,
          timeline.steps, timeline.time(step), timeline.step_size,
          timeline.last_equal_step() == timeline.steps ? "" : " and a shorter last one"));
    }
    announce_unused(config_, console_);
    if (!description_.compute.propagator) {
      console_.note(fmt::format("auto chose the {} propagator, because {}", name_of(choice_.kind),
                                choice_.reason()));
      if (choice_.kind == PropagatorKind::cpu && description_.compute.device != 0)
        console_.note("compute.device has no effect, as no GPU is used");
    }
    if (const auto warning = DiskNeed(description_, series_).warning(directory_))
      console_.warning(*warning);
    for (const Warning& warning : findings().warnings) console_.warning(warning.text);
  }

  std::unique_ptr<State> make_state(const Backend& backend) {
    if (resumption_ != nullptr) return load_state(*resumption_, description_, backend);
    const auto warn = [&](Warning warning) {
      console_.warning(warning.text);
      findings().warnings.push_back(std::move(warning));
    };
    const auto show_progress = [&](double done, const std::string& status) {
      StopRequest::throw_if_signalled();
      console_.show_set_up(done, status);
    };
    return build_initial_state(description_, backend, {warn, show_progress});
  }

  void prepare_directory(const std::string& config) {
    if (resumption_ == nullptr) {
      directory_.start_afresh(config, old_results_);
    } else {
      directory_.go_on_from(resumption_->path, start_.counts.snapshots, config);
    }
    has_begun_to_write_ = true;
  }

  [[nodiscard]] Provenance provenance() const {
    const Pair& mass = description_.hamiltonian.mass;
    return {.program_version = program_version(),
            .config = config_.document.resolved_text(),
            .inputs = resumption_ != nullptr ? resumption_->inputs : list_of_inputs(description_),
            .hbar = description_.hamiltonian.hbar,
            .masses = {mass.begin(), mass.begin() + std::ssize(description_.grid.freedoms())},
            .propagator = std::string(name_of(choice_.kind)),
            .precision = std::string(name_of(description_.compute.precision)),
            .device = hardware_.name_for(choice_.kind)};
  }

  Stopwatch stopwatch_;
  const config::Config& config_;
  const Description& description_;
  RunDirectory& directory_;
  OldResults old_results_;
  const Resumption* resumption_;
  Console& console_;

  Checkpoint start_;
  Series series_;
  Problem problem_;
  Hardware& hardware_;
  Choice choice_;
  bool has_begun_to_write_ = false;
};

/// Also a run that fails gets its page, as far as it has come.
Outcome carry_out_and_report(Run& run, const RunDirectory& directory, const StopRequest& stop,
                             Console& console) {
  try {
    Outcome outcome = run.carry_out(stop);
    outcome.has_report = write_closing_report(directory.path(), console);
    return outcome;
  } catch (const RunError&) {
    if (run.has_begun_to_write() && !directory.is_lost() &&
        std::filesystem::exists(directory.projections()))
      write_closing_report(directory.path(), console);
    throw;
  }
}

}  // namespace

std::optional<Outcome> run(config::Config& config, OldResults old_results, const StopRequest& stop,
                           Hardware& hardware, Console& console) {
  return config::locating_errors(config, [&]() -> std::optional<Outcome> {
    RunDirectory directory(config.description.output.directory);
    directory.claim(old_results);
    const bool has_report = config.description.output.has_report;
    const StoredRun stored =
        old_results == OldResults::resume ? find_stored_run(config, directory) : NothingYet{};
    if (const auto* const complete = std::get_if<AlreadyComplete>(&stored)) {
      announce_unused(config, console);
      directory.remove_leftovers();
      if (has_report && !std::filesystem::exists(directory.report()))
        write_closing_report(directory.path(), console);
      console.note(
          fmt::format("the run in {} is complete up to t = {:.9g}; a later time.end extends it",
                      directory.path().string(), complete->end));
      return std::nullopt;
    }
    const auto* const resumption = std::get_if<Resumption>(&stored);
    if (resumption == nullptr) {
      require_sources_kept(config.description, directory);
      take_checksums(config.description);
      examine_stored_states(config);
      if (old_results == OldResults::resume) {
        config.notes.push_back(fmt::format("{} holds no checkpoint, so the run starts afresh",
                                           directory.path().string()));
      }
    }
    hardware.select(config.description.compute);
    Run run(config, directory, old_results, resumption, hardware, console);
    return has_report ? carry_out_and_report(run, directory, stop, console) : run.carry_out(stop);
  });
}

ExitStatus exit_status_of(const std::optional<Outcome>& outcome) {
  if (!outcome || outcome->ending == Ending::finished) return ExitStatus::done;
  if (outcome->ending == Ending::doubtful) throw RunError(after_a_doubt);
  return ExitStatus::stopped;
}

}  // namespace wigner
