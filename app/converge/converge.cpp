#include "app/converge/converge.hpp"

#include "app/run.hpp"
#include "observables/frames.hpp"
#include "outputs/initial_files.hpp"

namespace wigner::converge {
namespace {

bool is_compared(const Quantity& of_a_frame) {
  return of_a_frame.axes.empty() && !is_monitored(of_a_frame.name);
}

/// The series, followed by the single numbers of the frames, which have fewer times.
class Values final : public Recorder {
 public:
  explicit Values(std::vector<Quantity> of_frames) : quantities_(std::move(of_frames)) {}

  void on_frame(const Records& frame) override {
    Records numbers{frame.times, {}};
    for (std::size_t i = 0; i < quantities_.size(); ++i) {
      if (is_compared(quantities_[i])) numbers.values.push_back(frame.values[i]);
    }
    frames_.append(numbers);
  }

  [[nodiscard]] Records all() const {
    Records records = series;
    records.values.insert(records.values.end(), frames_.values.begin(), frames_.values.end());
    return records;
  }

 private:
  std::vector<Quantity> quantities_;
  Records frames_;
};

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
    constexpr Step frames_to_compare = 16;
    console_.announce(config_);
    Description run = config::locating_errors(config_, [&] {
      ConsoleRunner runner(console_);
      return settled(config_.description, runner);
    });
    run.accuracy = {};
    run.accuracy.has_schemes_of_a_tolerance = config_.description.accuracy.tolerance.has_value();
    run.timeline.substeps = 1;
    run.observables.every =
        std::max(run.observables.every, ceil_div(run.timeline.steps, most_rows));
    run.health_action = HealthAction::warn;
    run.output.snapshots = false;
    // Frames fall on the same times whatever the step.
    run.output.projection_interval =
        run.timeline.step_size *
        static_cast<double>(ceil_div(run.timeline.steps, frames_to_compare));

    console_.note("running the config as it is");
    const auto [records, health] = run_in("config", run);
    std::vector<Quantity> quantities = Series(run).quantities();
    std::ranges::copy_if(frame_quantities(run), std::back_inserter(quantities), is_compared);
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
    varied.overrides.insert(
        varied.overrides.end(),
        {fmt::format("time.step={}", run.timeline.step_size),
         fmt::format("observables.every={}", run.observables.every),
         fmt::format("time.order={}", run.order),
         fmt::format("output.projection_interval={}", run.output.projection_interval),
         "time.substeps=1", "accuracy.tolerance=off", "health.action=warn",
         "output.snapshots=false"});
    config::Config config = varied.parse();
    config.description.accuracy.has_schemes_of_a_tolerance =
        run.accuracy.has_schemes_of_a_tolerance;
    config.directory = directory_ / folder;
    config.checkpoint_minutes = std::nullopt;
    config.unused = config_.unused;
    config.notes = {};
    return config;
  }

  std::pair<Records, HealthLog> run_in(std::string_view folder, const Description& description) {
    Values recorder(frame_quantities(description));
    Outcome outcome;
    if (directory_.empty()) {
      config::locating_errors(config_, [&] {
        Simulation simulation(description, {&console_, &recorder});
        outcome = {simulation.advance(description.timeline.end), simulation.progress().health, "",
                   ""};
      });
    } else {
      config::Config config = config_for(folder, description);
      outcome = run(config, old_results_, Report::none, console_, &recorder);
    }
    if (outcome.ending == Ending::stopped)
      throw Interrupted("stopped by " + console_.stop_reason().value_or(""));
    return {recorder.all(), outcome.health};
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
