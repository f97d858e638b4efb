#include <omp.h>

#include <charconv>
#include <iostream>

#include "app/commands.hpp"
#include "app/sweep/collected.hpp"
#include "app/sweep/freezing.hpp"
#include "app/sweep/pool.hpp"
#include "app/sweep/slurm.hpp"
#include "support/host.hpp"
#include "support/text.hpp"

namespace wigner {
namespace sweep {
namespace {

namespace fs = std::filesystem;

Runs runs_in(std::string_view text, Index count) {
  const auto number_in = [](std::string_view digits) {
    Index number = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
    return error == std::errc{} && end == digits.end() ? number : -1;
  };
  const std::size_t dash = text.find('-');
  const Index first = number_in(text.substr(0, dash));
  const Index last = number_in(text.substr(dash + 1));
  if (first >= 0 && first <= last && last < count) return runs_between(first, last);
  throw InputError(
      fmt::format("--index {0}: expected a run from 0 to {1}, or a range of them such as 0-{1}",
                  text, count - 1));
}

fs::path directory_of(const config::Sweep& sweep, const Options& options) {
  if (!options.output.empty()) return config::resolve_path(options.output, "");
  if (auto own = SweepDirectory::holding(sweep.source().path, sweep.source().text)) return *own;
  return sweep.for_run(0, [&] { return sweep.config_of(0); }).directory;
}

class Command {
 public:
  Command(const Options& options, const SweepOptions& sweep_options)
      : options_(options),
        sweep_options_(sweep_options),
        sweep_(options.source()),
        directory_(directory_of(sweep_, options)),
        console_(options.verbosity()) {
    sweep_.require_overrides_used();
    keep_tolerance_off();
  }

  ExitStatus carry_out() {
    console_.results_are_in(directory_.path());
    note_unused_options();
    if (sweep_options_.collect) return collect_stored();
    if (!sweep_options_.count && !sweep_options_.freeze && !sweep_options_.slurm) return run_here();

    const Plan plan = validate_for_a_cluster(sweep_);
    for (const std::string& note : plan.notes) console_.note(note);
    for (const std::string& warning : plan.warnings) console_.warning(warning);
    if (sweep_options_.count) {
      std::cout << sweep_.count() << '\n';
    } else {
      hand_to_a_scheduler(plan);
    }
    return ExitStatus::done;
  }

 private:
  /// A sweep that has begun without a tolerance goes on so, unless the config gives one.
  void keep_tolerance_off() {
    const bool starts_anew = options_.overwrite && !sweep_options_.index;
    if (starts_anew || sweep_.has_base_value("accuracy.tolerance") || !directory_.is_frozen())
      return;
    config::Source source = sweep_.source();
    source.overrides.emplace_back("accuracy.tolerance=off");
    config::Sweep without(source);
    try {
      if (without.difference_from(stored_sweep(directory_))) return;
    } catch (const InputError&) {
      return;  // Whatever needs the stored config says what is wrong with it.
    }
    sweep_ = std::move(without);
    console_.note("the stored sweep has no tolerance, so it goes on without one");
  }

  void note_unused_options() {
    const SweepOptions& given = sweep_options_;
    const bool only_reads = given.count || given.collect;
    const bool makes_no_runs = only_reads || given.freeze;
    const std::array<std::pair<const char*, bool>, 7> unused{
        {{"--overwrite", only_reads && options_.overwrite},
         {"--resume", only_reads && options_.resume},
         {"--jobs", makes_no_runs && given.jobs},
         {"--devices", makes_no_runs && !given.devices.empty()},
         {"--max-walltime", makes_no_runs && options_.max_walltime},
         {"--skip-failed", makes_no_runs && given.skip_failed},
         {"--submission", (makes_no_runs || given.slurm) && !given.submission.empty()}}};
    for (const auto& [option, is_unused] : unused) {
      if (is_unused) console_.note(fmt::format("{} has no effect, as no run is made now", option));
    }
  }

  [[nodiscard]] Work work_of(const Plan& plan) const {
    return {sweep_, plan, directory_, options_.old_results(), sweep_options_.submission};
  }

  void hand_to_a_scheduler(const Plan& plan) {
    const std::string script =
        sweep_options_.slurm ? slurm_script(plan, directory_, options_, sweep_options_) : "";
    const auto check = [&] {
      const Slot slot{.device = 0, .threads = omp_get_max_threads(), .cpus = cpus_of_places()};
      require_a_valid_run(work_of(plan), {slot}, Effort::brief);
    };
    if (freeze_for_a_queue(sweep_, plan, directory_, options_.old_results(), check)) {
      console_.note("any jobs that are still queued get the new settings too");
    }
    if (const auto warning = plan.disk_warning(directory_.path())) console_.warning(*warning);
    console_.note("a run needs up to " + plan.largest_memory());
    if (!sweep_options_.slurm) {
      std::cout << fs::absolute(directory_.config()).string() << '\n';
      return;
    }
    fs::create_directories(directory_.logs());
    std::cout << script;
    if (const auto note = note_on_array_size(plan, sweep_options_)) console_.note(*note);
    console_.note(fmt::format("submit this with sbatch, and gather the results with: {}",
                              command_to_collect()));
  }

  ExitStatus run_here() {
    const StopRequest stop(options_.max_walltime);
    const bool is_whole = !sweep_options_.index;
    const Runs runs = is_whole ? all_runs(sweep_) : runs_in(*sweep_options_.index, sweep_.count());
    Machine machine(sweep_options_.devices);
    std::optional<CollectedRuns> collected;
    if (options_.resume) collected.emplace(directory_);
    const Plan plan = validate(sweep_, collected ? left_to_make(runs, *collected) : runs,
                               [&](const Compute& asked) { return machine.resources_for(asked); });
    const std::vector<Slot> slots = machine.slots_for(plan, sweep_options_.jobs);
    if (is_whole) {
      freeze(sweep_, plan, directory_, options_.old_results(),
             [&] { require_a_valid_run(work_of(plan), slots, Effort::full); });
    } else {
      join(sweep_, plan, directory_, options_.old_results());
    }
    announce(plan, std::ssize(runs), slots.empty() ? 0 : std::ssize(slots) * slots.front().batch);

    std::map<Index, Record> ended;
    run_all(work_of(plan), slots, stop, console_,
            [&](Index run, const std::optional<Failure>& failure) {
              ended[run] = read_record(sweep_, directory_, run, failure);
            });
    std::vector<Record> records = read_records(sweep_, directory_, runs, std::move(ended));
    if (collected) {
      for (Record& record : records) collected->fill_in(record);
    }
    const std::string files = is_whole ? collect(sweep_, directory_, records, console_)
                                       : "for sweep.h5, run " + command_to_collect();
    const std::string counts =
        fmt::format("{}, in {}", count_endings(records), format_duration(stopwatch_.seconds()));
    if (std::ranges::all_of(records, &Record::has_ended)) {
      print_summary(fmt::format("The {} has ended: {}.", is_whole ? "sweep" : "task", counts),
                    files, sweep_, records);
      return verdict_on(records);
    }
    print_summary(fmt::format("Stopped by {}: {}. --resume goes on from there.",
                              stop.reason().value_or("a signal to a worker"), counts),
                  files, sweep_, records);
    return ExitStatus::stopped;
  }

  [[nodiscard]] Runs left_to_make(Runs runs, const CollectedRuns& collected) const {
    std::erase_if(runs, [&](Index run) {
      const RunDirectory folder(directory_.run(run));
      if (collected.has(run) && !fs::exists(folder.checkpoint()) && !folder.shows_a_kill())
        return true;
      if (is_complete(folder)) return true;
      const std::optional<Failure> failure = directory_.failure(run);
      const std::string& name = sweep_options_.submission;
      return failure &&
             (sweep_options_.skip_failed || (!name.empty() && failure->submission == name));
    });
    return runs;
  }

  ExitStatus collect_stored() {
    const config::Sweep stored = stored_sweep(directory_);
    if (const auto key = sweep_.difference_from(stored)) {
      console_.warning(fmt::format("{} has another {} by now; the results are those of {}",
                                   options_.config, *key, directory_.config().string()));
    }
    if (!directory_.holds_runs() && directory_.holds_results()) {
      throw InputError(fmt::format(
          "{} has no runs left to collect, so what was collected from them stays as it is",
          directory_.path().string()));
    }
    std::vector<Record> records = read_records(stored, directory_, all_runs(stored));
    const std::string files = collect(stored, directory_, records, console_);
    print_summary(fmt::format("Collected: {}.", count_endings(records)), files, stored, records);
    return verdict_on(records);
  }

  void announce(const Plan& plan, Index runs, Index slots) {
    for (const std::string& warning : plan.warnings) console_.warning(warning);
    if (const auto warning = plan.disk_warning(directory_.path())) console_.warning(*warning);
    if (!sweep_options_.devices.empty() && !plan.demands.empty() && !plan.uses_a_gpu())
      console_.note("--devices has no effect, as no run uses a GPU");
    const Index ended = runs - std::ssize(plan.demands);
    std::string text = format_count(std::ssize(plan.demands), "run") + " to make";
    if (slots > 1) text += fmt::format(", {} at a time", std::min(slots, std::ssize(plan.demands)));
    if (ended > 0) text += fmt::format("; {} ended before", ended);
    console_.note(text);
  }

  void print_summary(const std::string& headline, const std::string& files,
                     const config::Sweep& sweep, const std::vector<Record>& records) const {
    if (options_.quiet) return;
    std::cout << headline << '\n'
              << labelled_line("sweep", sweep.summary())
              << labelled_line("results", fmt::format("{}: {}", directory_.path().string(), files))
              << list_runs(sweep, records) << std::flush;
  }

  static ExitStatus verdict_on(const std::vector<Record>& records) {
    const auto first = std::ranges::find_if(records, &Record::has_failed);
    if (first == records.end()) return ExitStatus::done;
    print_message("error", fmt::format("{} of {} failed; the first is run {}",
                                       std::ranges::count_if(records, &Record::has_failed),
                                       format_count(std::ssize(records), "run"), first->run));
    return ExitStatus::failed;
  }

  [[nodiscard]] std::string command_to_collect() const {
    return fmt::format("wigner_sim sweep {} --collect", shell_word(directory_.config().string()));
  }

  Stopwatch stopwatch_;
  const Options& options_;
  const SweepOptions& sweep_options_;
  config::Sweep sweep_;
  SweepDirectory directory_;
  Console console_;
};

}  // namespace
}  // namespace sweep

ExitStatus sweep_command(const Options& options, const SweepOptions& sweep_options) {
  return sweep::Command(options, sweep_options).carry_out();
}

}  // namespace wigner
