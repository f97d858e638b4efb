#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "app/backend.hpp"
#include "app/commands.hpp"
#include "app/config/config.hpp"
#include "app/config/text_file.hpp"
#include "app/input_files.hpp"
#include "app/preflight.hpp"
#include "app/summary.hpp"
#include "app/sweep/summary.hpp"
#include "core/text.hpp"

namespace wigner {
namespace {

class Check {
 public:
  explicit Check(const config::Config& config)
      : config_(config),
        description_(config.description),
        series_(description_),
        problem_(problem_of(description_, series_)),
        spare_(spare_memory_for_initial_state(description_)) {
    hardware_.select(description_.compute);
    resources_ = hardware_.resources();
  }

  /// `sweep` is the same config, if it has one.
  std::string report(const std::optional<config::Sweep>& sweep) {
    const std::string of_hardware = hardware_lines();
    const std::vector<Warning> of_equation = check_equation(description_);
    for (const std::string& note : config_.notes) console_.note(note);
    for (const std::string& note : config_.unused) console_.note(note);
    for (const std::string& warning : config_.warnings) console_.warning(warning);
    for (const Warning& warning : of_equation) console_.warning(warning.text);
    const std::string of_sweep = sweep ? sweep_line(*sweep) : "";
    const std::string of_state = examine_initial_state(
        description_, problem_, hardware_, Patience::brief,
        {[&](const Warning& warning) { console_.warning(warning.text); },
         [&](double done, const std::string& status) { console_.show_progress(done, status); }});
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
        of_hardware + labelled_line("disk", of_disk) + labelled_line("initial", of_state) +
        of_sweep;
    for (const std::string& warning : console_.warnings())
      text += labelled_line("warning", warning);
    return fmt::format("The config is valid, with {}.\n{}",
                       format_count(std::ssize(console_.warnings()), "warning"), text);
  }

 private:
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
    return on_gpu > 0 ? fmt::format("{} of GPU memory, of which {} is free", format_bytes(on_gpu),
                                    format_bytes(resources_.gpu_bytes))
                      : fmt::format("{} of main memory, of which {} is free", format_bytes(on_host),
                                    format_bytes(resources_.host_bytes));
  }

  /// Throws a KeyError if it can run neither here nor, from a machine without one, on a GPU.
  [[nodiscard]] std::string hardware_lines() const {
    const std::optional<PropagatorKind> asked_for = description_.compute.propagator;
    const Attempt here = attempt(asked_for, resources_);
    std::string lines;
    if (const auto* const choice = std::get_if<Choice>(&here)) {
      const std::string why = asked_for ? "as asked" : "because " + choice->reason();
      lines = labelled_line("propagator", fmt::format("{} ({}), {}", name_of(choice->kind),
                                                      hardware_.name_for(choice->kind), why)) +
              labelled_line("memory", memory_of(*choice));
    }
    const auto* const no_gpu = std::get_if<Refusal>(&resources_.gpu);
    const bool may_move = no_gpu != nullptr && asked_for != PropagatorKind::cpu;
    const Attempt there = may_move ? attempt(asked_for, gpu_node()) : here;
    const auto* const on_gpu = std::get_if<Choice>(&there);
    if (lines.empty() && on_gpu == nullptr)
      throw KeyError(std::get<KeyError>(asked_for ? there : here));
    if (!may_move || on_gpu == nullptr) return lines;

    if (lines.empty()) {
      lines =
          labelled_line("propagator", fmt::format("none on this machine, as {}{}", no_gpu->reason,
                                                  asked_for ? "" : " and too little memory"));
    }
    const std::string& why = on_gpu->why_not_faster;
    return lines + labelled_line("on a GPU",
                                 fmt::format("{}, with {} of GPU memory{}", name_of(on_gpu->kind),
                                             format_bytes(on_gpu->need.gpu_bytes),
                                             why.empty() ? "" : ", because " + why));
  }

  std::string sweep_line(const config::Sweep& runs) {
    const sweep::Plan plan =
        sweep::validate(runs, sweep::all_runs(runs), [&](const Compute& asked) {
          const bool may_move = std::holds_alternative<Refusal>(resources_.gpu) &&
                                asked.propagator != PropagatorKind::cpu;
          return may_move ? gpu_node() : resources_;
        });
    for (const std::string& note : plan.notes) {
      if (std::ranges::count(config_.unused, note) == 0) console_.note(note);
    }
    for (const std::string& warning : plan.warnings) console_.warning(warning);
    if (const auto warning = plan.disk_warning(description_.output.directory))
      console_.warning(*warning);
    return labelled_line("sweep", sweep::describe(runs) + "; the above is for the base values") +
           labelled_line("", fmt::format("up to {} for a run, and {} of disk for all",
                                         plan.largest_memory(), format_bytes(plan.disk_bytes())));
  }

  std::string disk_line() {
    const RunDirectory directory(description_.output.directory);
    const DiskNeed need(description_, series_);
    if (const auto warning = need.warning(directory)) console_.warning(*warning);
    const std::optional<double> room = directory.room_in_bytes();
    return fmt::format(
        "{} for the series, {} and {}, and up to {} while it runs{}", format_bytes(need.at_the_end),
        format_count(need.frames, "frame"), format_count(need.snapshots, "snapshot"),
        format_bytes(need.at_most),
        room ? fmt::format("; {} has room for {}", directory.path().string(), format_bytes(*room))
             : "");
  }

  const config::Config& config_;
  const Description& description_;
  Series series_;
  Problem problem_;
  SpareMemory spare_;
  Hardware hardware_;
  Resources resources_;
  Console console_{Verbosity::all};
};

}  // namespace

void check_command(const Options& options) {
  const config::Source source{options.config, config::read_text_file(options.config),
                              options.overrides};
  config::Config config = config::parse_config(source.text, source.path, source.overrides);
  const auto sweep = config.sweep ? std::optional(config::Sweep(source)) : std::nullopt;
  std::cout << config::locating_errors(config, [&] {
    examine_stored_states(config);
    return Check(config).report(sweep);
  });
}

}  // namespace wigner
