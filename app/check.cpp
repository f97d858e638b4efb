#include "app/commands.hpp"
#include "app/sweep/plan.hpp"
#include "outputs/disk_need.hpp"
#include "outputs/initial_files.hpp"
#include "physics/checks.hpp"
#include "physics/preparation.hpp"

namespace wigner {
namespace {

class Check {
 public:
  Check(const config::Config& config, Console& console, int processes)
      : config_(config), description_(config.description), console_(console) {
    if (processes > 1) resources_.processes = processes;
  }

  /// `sweep` is the same config, if it has one.
  Cost report(const std::optional<config::Sweep>& sweep) {
    const auto in_use = hardware_.use();
    const std::string of_hardware = hardware_lines();
    const std::vector<Finding> of_equation = check_equation(prepared(description_));
    console_.announce(config_);
    console_.release_announcements();
    if (const auto note = note_on_equilibrium(description_)) console_.note(*note);
    for (const Finding& finding : of_equation) warn(describe(finding));
    const std::string of_sweep = sweep ? sweep_line(*sweep) : "";
    const std::string of_state =
        accuracy::examine_start(description_, Effort::brief,
                                {[&](const Finding& finding) { show(finding); },
                                 std::bind_front(&Console::on_building, &console_)});
    const std::string of_disk = disk_line();
    console_.clear_progress();

    const Timeline& timeline = description_.timeline;
    std::string text =
        labelled_line("grid", fmt::format("{}, in {} precision", format_points(description_.grid),
                                          name_of(description_.compute.precision))) +
        labelled_line(
            "steps",
            fmt::format("{} of {:.9g}, {}to t = {:.9g}, at order {}", timeline.steps,
                        timeline.step_size,
                        timeline.start == 0 ? "" : fmt::format("from t = {:.9g} ", timeline.start),
                        timeline.end, description_.order)) +
        accuracy_lines() + of_hardware + labelled_line("disk", of_disk) +
        labelled_line("initial", of_state) + of_sweep;
    for (const std::string& warning : warnings_) text += labelled_line("warning", warning);
    return {fmt::format("The config is valid, with {}.\n{}",
                        format_count(std::ssize(warnings_), "warning"), text),
            timeline, choice_, disk_.at_the_end};
  }

 private:
  void warn(const std::string& text) { console_.warning(warnings_.emplace_back(text)); }

  void show(const Finding& finding) {
    if (!description_.accuracy.tolerance || !accuracy::is_mendable(finding)) {
      warn(describe(finding));
      return;
    }
    console_.note(finding.text + ", so the run will take a larger grid");
  }

  [[nodiscard]] std::string accuracy_lines() const {
    const Accuracy& asked = description_.accuracy;
    if (!asked.tolerance) return labelled_line("tolerance", "off");
    const std::string chosen = accuracy::describe_changes(description_, description_);
    return labelled_line("tolerance", fmt::format("{}; the grid and the steps grow from these as "
                                                  "needed, and checking adds about half a run",
                                                  *asked.tolerance)) +
           (chosen.empty() ? "" : labelled_line("first try", chosen));
  }

  using Attempt = std::variant<Choice, KeyError>;

  [[nodiscard]] Attempt attempt(std::optional<PropagatorKind> kind,
                                const Resources& resources) const {
    try {
      return choose_propagator(problem_, kind, resources, spare_);
    } catch (const KeyError& error) {
      return error;
    }
  }

  [[nodiscard]] std::string memory_of(const Choice& choice) const {
    const auto [on_gpu, on_host] = choice.need;
    return fmt::format("{} of {} memory{}, of which {} is free",
                       format_bytes(on_gpu > 0 ? on_gpu : on_host), on_gpu > 0 ? "GPU" : "main",
                       in_each(choice),
                       format_bytes(on_gpu > 0 ? resources_.gpu_bytes : resources_.host_bytes));
  }

  static const char* in_each(const Choice& choice) {
    return choice.sharing.is_split ? " in each process" : "";
  }

  [[nodiscard]] std::string traffic_line(std::string_view label, const Choice& choice) const {
    const Sharing& sharing = choice.sharing;
    if (resources_.processes < 2) return "";
    if (!sharing.is_split)
      return labelled_line(label, note_on_sharing(choice, description_.grid, resources_.processes));
    return labelled_line(
        label, fmt::format("each of {} processes sends up to {} a step, in {:g} exchange{}",
                           sharing.processes, format_bytes(sharing.bytes_sent), sharing.exchanges,
                           sharing.exchanges == 1 ? "" : "s"));
  }

  [[nodiscard]] Resources planned_gpus() const {
    Resources planned = gpu_node();
    planned.processes = resources_.processes;
    return planned;
  }

  /// Throws a KeyError if it can run neither here nor, from a machine without one, on a GPU.
  std::string hardware_lines() {
    const std::optional<PropagatorKind> asked_for = description_.compute.propagator;
    const Attempt here = attempt(asked_for, resources_);
    std::string lines;
    if (const auto* const choice = std::get_if<Choice>(&here)) {
      choice_ = *choice;
      const std::string why = asked_for ? "as asked" : "because " + choice->reason();
      lines = labelled_line("propagator", fmt::format("{} ({}), {}", name_of(choice->kind),
                                                      hardware_.name_for(*choice), why)) +
              labelled_line("memory", memory_of(*choice)) + traffic_line("traffic", *choice);
    }
    const auto* const no_gpu = std::get_if<Refusal>(&resources_.gpu);
    const bool may_move = no_gpu != nullptr && asked_for != PropagatorKind::cpu;
    const Attempt there = may_move ? attempt(asked_for, planned_gpus()) : here;
    const auto* const on_gpu = std::get_if<Choice>(&there);
    if (lines.empty() && on_gpu == nullptr) {
      const auto& error = std::get<KeyError>(asked_for ? there : here);
      std::string gpus = asked_for || !may_move ? "" : on_several_gpus(PropagatorKind::fused);
      if (gpus.empty() && may_move && !asked_for) gpus = on_several_gpus(PropagatorKind::cufft);
      throw KeyError(error.key(), error.what() + (gpus.empty() ? "" : ", or MPI" + gpus));
    }
    if (!may_move || on_gpu == nullptr) return lines;

    if (lines.empty()) {
      lines =
          labelled_line("propagator", fmt::format("none on this machine, as {}{}", no_gpu->reason,
                                                  asked_for ? "" : " and too little memory"));
    }
    const std::string& why = on_gpu->why_not_faster;
    return lines +
           labelled_line(
               "on a GPU",
               fmt::format("{}, with {} of GPU memory{}{}{}", name_of(on_gpu->kind),
                           format_bytes(on_gpu->need.gpu_bytes), in_each(*on_gpu),
                           on_several_gpus(on_gpu->kind), why.empty() ? "" : ", because " + why)) +
           traffic_line("", *on_gpu);
  }

  [[nodiscard]] std::string on_several_gpus(PropagatorKind kind) const {
    return kind == PropagatorKind::cpu ? "" : gpus_for(kind, problem_, spare_, planned_gpus());
  }

  std::string sweep_line(const config::Sweep& runs) {
    const sweep::Plan plan =
        sweep::validate(runs, sweep::all_runs(runs), [&](const Compute& asked) {
          const bool may_move = std::holds_alternative<Refusal>(resources_.gpu) &&
                                asked.propagator != PropagatorKind::cpu;
          return may_move ? planned_gpus() : resources_;
        });
    for (const std::string& note : plan.notes) {
      if (std::ranges::count(config_.unused, note) == 0) console_.note(note);
    }
    for (const std::string& warning : plan.warnings) warn(warning);
    if (const auto warning = plan.disk_warning(config_.directory)) warn(*warning);
    return labelled_line("sweep", runs.summary() + "; the above is for the base values") +
           labelled_line("", fmt::format("up to {} for a run, and {} of disk for all",
                                         plan.largest_memory(), format_bytes(plan.disk_bytes())));
  }

  std::string disk_line() {
    const RunDirectory directory(config_.directory);
    if (const auto warning = disk_.warning(directory)) warn(*warning);
    const std::optional<double> room = directory.room_in_bytes();
    return fmt::format(
        "{} for the series, {} and {}, and up to {} while it runs{}",
        format_bytes(disk_.at_the_end), format_count(disk_.frames, "frame"),
        format_count(disk_.snapshots, "snapshot"), format_bytes(disk_.at_most),
        room ? fmt::format("; {} has room for {}", directory.path().string(), format_bytes(*room))
             : "");
  }

  const config::Config& config_;
  const Description& description_;
  Console& console_;
  Problem problem_ = problem_of(description_);
  SpareMemory spare_ = spare_memory_for_initial_state(description_);
  Hardware hardware_{description_.compute};
  Resources resources_ = hardware_.resources();
  DiskNeed disk_{description_, Series(description_).quantities().size()};
  std::optional<Choice> choice_;
  std::vector<std::string> warnings_ = config_.warnings;
};

}  // namespace

Cost check(const config::Source& source, Console& console, int processes) {
  config::Config config = source.parse();
  const auto sweep = config.sweep ? std::optional(config::Sweep(source)) : std::nullopt;
  return config::locating_errors(config, [&] {
    open_initial_files(config);
    config.description = starting_point(config.description);
    return Check(config, console, processes).report(sweep);
  });
}

}  // namespace wigner
