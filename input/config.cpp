#include "input/config.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "core/measurements.hpp"
#include "input/toml_reader.hpp"
#include "physics/checks.hpp"

namespace wigner::config {
namespace {

constexpr double default_frame_intervals = 100;
constexpr double default_frame_bytes = 1 << 30;

/// Turns the settings into a Description, one table at a time.
class Reader {
 public:
  Reader(Config& config, std::filesystem::path path)
      : config_(config), document_(config.document), scope_(document_), path_(std::move(path)) {}

  void read() {
    Description& d = config_.description;
    d.grid = read_grid(document_, scope_);
    d.timeline = timeline();
    scope_.sample_on(d.grid, d.timeline);
    d.hamiltonian = read_hamiltonian(document_, scope_, d.grid);
    d.environment = read_environment(document_, scope_, d.grid);
    d.initial =
        read_initial(document_, scope_, d.grid, d.initial_hamiltonian(), path_.parent_path());
    d.order = static_cast<int>(scope_.integer("time.order"));
    require_steppable(d);
    d.observables = observables();
    d.output = output(d.grid, d.timeline);
    const bool stops = document_.take_one<std::string>("health.action") == "stop";
    d.health_action = stops ? HealthAction::stop : HealthAction::warn;
    d.compute = compute();
  }

  [[nodiscard]] const Scope& scope() const { return scope_; }

 private:
  Timeline timeline() {
    const double start = scope_.real("time.start");
    const double end = scope_.real("time.end");
    const double step = scope_.real("time.step");
    if (end <= start) {
      throw KeyError("time.end",
                     fmt::format("expected more than time.start = {}, not {}", start, end));
    }
    const double steps = (end - start) / step;
    if (steps > static_cast<double>(most_steps) * (1 + step_tolerance / 4)) {
      throw KeyError("time.step",
                     fmt::format("this makes {:.3g} steps, more than the limit of 10^9; lengthen "
                                 "it, or end sooner",
                                 steps));
    }
    const Timeline timeline = Timeline::covering(end, step, start);
    if (std::abs(start) > static_cast<double>(most_steps) * timeline.step_size) {
      throw KeyError("time.start",
                     "this is more than 10^9 steps from 0, where double precision holds the times "
                     "too roughly; move the clock of the expressions");
    }
    if (timeline.step_size < step * (1 - step_tolerance)) {
      config_.notes.push_back(
          fmt::format("time.step is shortened from {} to {:.9g}, which divides the run", step,
                      timeline.step_size));
    }
    return timeline;
  }

  Observables observables() {
    Observables observables{.every = scope_.integer("observables.every"), .custom = {}};
    for (const std::string table : {"observables.custom", "observables.integrals"}) {
      for (const std::string& key : document_.keys_in(table)) {
        const Value& value = document_.take(key);
        const auto* const text = std::get_if<std::string>(&value.items.front());
        observables.custom.push_back({.key = key,
                                      .name = key.substr(table.size() + 1),
                                      .text = text != nullptr ? *text : to_text(value),
                                      .weight = scope_.expression(key, all_config_variables),
                                      .divided_by_norm = table == "observables.custom"});
      }
    }
    return observables;
  }

  Output output(const Grid& grid, const Timeline& timeline) {
    // The frames at the start and the end come on top of those that the interval makes.
    const double frames_that_fit = std::floor(default_frame_bytes / frame_bytes(grid)) - 2;
    document_.suggest(
        "output.projection_interval",
        {timeline.duration() / std::clamp(frames_that_fit, 1.0, default_frame_intervals)});

    Output output{.projection_interval = scope_.real("output.projection_interval"),
                  .snapshot_interval = std::nullopt,
                  .snapshots = document_.take_one<bool>("output.snapshots")};
    config_.checkpoint_minutes = scope_.real("output.checkpoint_minutes");
    config_.directory = std::filesystem::path("results") / path_.stem();
    if (document_.has("output.directory")) {
      config_.directory =
          resolve_path(document_.take_one<std::string>("output.directory"), path_.parent_path());
    }
    if (document_.has("output.snapshot_interval")) {
      output.snapshot_interval = scope_.real("output.snapshot_interval");
    }
    return output;
  }

  Compute compute() {
    const bool is_single = document_.take_one<std::string>("compute.precision") == "single";
    Compute compute{.propagator = std::nullopt,
                    .precision = is_single ? Precision::float32 : Precision::float64,
                    .device = static_cast<int>(scope_.integer("compute.device")),
                    .threads = static_cast<int>(scope_.integer("compute.threads"))};
    for (const PropagatorKind kind : all_propagator_kinds) {
      if (name_of(kind) == document_.take_one<std::string>("compute.propagator"))
        compute.propagator = kind;
    }
    return compute;
  }

  Config& config_;
  Document& document_;
  Scope scope_;
  std::filesystem::path path_;
};

}  // namespace

std::filesystem::path resolve_path(const std::string& typed, const std::filesystem::path& base) {
  if (typed != "~" && !typed.starts_with("~/")) return base / typed;
  const char* const home = std::getenv("HOME");
  if (home == nullptr) throw InputError(typed + ": HOME is not set; write the path in full");
  return home + typed.substr(1);
}

std::vector<Setting> settings_of(std::string_view text, const std::filesystem::path& path,
                                 std::span<const std::string> overrides) {
  std::vector<Setting> settings = parse_settings(text, path.string());
  for (const std::string& assignment : overrides) {
    if (find_invalid_utf8(assignment) != std::string_view::npos) {
      throw InputError("--set: an argument is not in UTF-8; check the terminal's encoding");
    }
    apply_override(settings, assignment);
  }
  return settings;
}

Config parse_config(std::string_view text, const std::filesystem::path& path,
                    std::span<const std::string> overrides) {
  return read_config(settings_of(text, path, overrides), path);
}

Config read_config(std::vector<Setting> settings, const std::filesystem::path& path) {
  std::optional<SweepTable> sweep = take_sweep_table(settings, path.string());
  Config config(Document(path.string(), settings));
  config.sweep = std::move(sweep);
  locating_errors(config, [&] {
    Reader reader(config, path);
    reader.read();
    config.meanings = reader.scope().keys_read();
    config.used_names = reader.scope().used_names();
    config.parameters = reader.scope().numbers();
    report_unused(settings, config);
  });
  return config;
}

}  // namespace wigner::config
