#include "app/converge/converge.hpp"

#include "app/run.hpp"
#include "outputs/initial_files.hpp"

namespace wigner::converge {
namespace {

class Runner {
 public:
  Runner(const config::Source& source, std::filesystem::path directory, OldResults old_results,
         Console& console)
      : source_(source),
        config_(source.parse()),
        directory_(std::move(directory)),
        old_results_(old_results),
        console_(console) {
    for (const char* const folder : {"config", "step", "points", "box"}) {
      if (directory_.empty() || old_results == OldResults::overwrite ||
          !exists(directory_ / folder))
        continue;
      throw InputError(
          fmt::format("{} is already there; replace the results in it with --overwrite, or choose "
                      "another directory with --output",
                      (directory_ / folder).string()));
    }
    config::locating_errors(config_, [&] { open_initial_files(config_); });
  }

  Study carry_out() {
    constexpr Step most_rows = 100'000;
    Description run = config_.description;
    run.observables.every =
        std::max(run.observables.every, ceil_div(run.timeline.steps, most_rows));
    run.health_action = HealthAction::warn;
    run.output.snapshots = false;
    if (directory_.empty()) run.output.projection_interval = run.timeline.duration();

    console_.note("running the config as it is");
    console_.announce(config_);
    const auto [records, health] = run_in("config", run);
    const std::vector<Quantity> quantities = Series(run).quantities();
    const auto compare = [&, &own = records](Source source) {
      if (auto found = estimate(source, variations_for(source, run), own)) return *std::move(found);
      throw RunError(fmt::format(
          "the error from the {} cannot be estimated, as nothing to compare with can run",
          name_of(source)));
    };
    const Estimate of_step = compare(Source::step);
    const Estimate of_points = compare(Source::points);
    std::optional<Estimate> of_box;
    if (would_ring(of_points, of_step, quantities)) {
      of_box = estimate(Source::box, {wider_on_finer_grid(of_points.variation.description)},
                        of_points.records);
    }
    return {run,
            quantities,
            records,
            health,
            {of_step, of_points, of_box ? *of_box : compare(Source::box)}};
  }

 private:
  /// A folder needs the config of its run.
  [[nodiscard]] config::Config config_for(std::string_view folder, const Description& run) const {
    config::Source varied = source_;
    for (const Axis axis : run.grid.axes())
      varied.overrides.push_back(override_of(axis, run.grid[axis]));
    varied.overrides.insert(varied.overrides.end(),
                            {fmt::format("time.step={}", run.timeline.step_size),
                             fmt::format("observables.every={}", run.observables.every),
                             "health.action=warn", "output.snapshots=false"});
    config::Config config = varied.parse();
    config.directory = directory_ / folder;
    config.checkpoint_minutes = std::nullopt;
    config.unused = config_.unused;
    config.notes = {};
    return config;
  }

  std::pair<Records, HealthLog> run_in(std::string_view folder, const Description& description) {
    Recorder recorder;
    Outcome outcome;
    if (directory_.empty()) {
      config::locating_errors(config_, [&] {
        Simulation simulation(description, {&console_, &recorder});
        outcome = {simulation.advance(description.timeline.end), simulation.progress().health, ""};
      });
    } else {
      config::Config config = config_for(folder, description);
      outcome = run(config, old_results_, Report::none, console_, &recorder);
    }
    if (outcome.ending == Ending::stopped)
      throw Interrupted("stopped by " + console_.stop_reason().value_or(""));
    return {recorder.series, outcome.health};
  }

  /// From the first of the variations that can run.
  std::optional<Estimate> estimate(Source source, const std::vector<Variation>& variations,
                                   const Records& records) {
    for (const Variation& variation : variations) {
      console_.note("running with " + variation.label);
      try {
        console_.verbosity = Verbosity::progress_only;
        const auto [varied, health] = run_in(name_of(source), variation.description);
        console_.verbosity = Verbosity::all;
        const auto fails = [&, &log = health](Axis axis) {
          return log.has_found(source == Source::box ? small_box(axis) : few_points(axis));
        };
        if (source != Source::step && !variation.is_bound && std::ranges::any_of(all_axes, fails)) {
          console_.warning(fmt::format(
              "{} is still not enough, so the error from the {} may be larger than its estimate",
              variation.label, name_of(source)));
        }
        return Estimate(source, variation, records, varied);
      } catch (const InputError& error) {
        console_.verbosity = Verbosity::all;
        console_.note(fmt::format("{} cannot run: {}", variation.label, error.what()));
      }
    }
    return std::nullopt;
  }

  const config::Source& source_;
  config::Config config_;
  std::filesystem::path directory_;
  OldResults old_results_;
  Console& console_;
};

}  // namespace

Study study(const config::Source& source, const std::filesystem::path& directory,
            OldResults old_results, Console& console) {
  return Runner(source, directory, old_results, console).carry_out();
}

}  // namespace wigner::converge
