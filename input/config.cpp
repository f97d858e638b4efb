#include "input/config.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "core/measurements.hpp"
#include "input/tables.hpp"
#include "input/toml_reader.hpp"
#include "physics/checks.hpp"
#include "support/decimal.hpp"

namespace wigner::config {
namespace {

constexpr double least_tolerance = 1e-10;
constexpr double largest_tolerance = 0.1;

/// Turns the settings into a Description, one table at a time.
class Reader {
 public:
  Reader(Config& config, std::filesystem::path path)
      : config_(config),
        document_(config.document),
        scope_(document_, config.description.tables),
        path_(std::move(path)) {}

  void read() {
    Description& d = config_.description;
    LeftOut& left_out = d.accuracy.left_out;
    d.grid = read_grid(document_, scope_, left_out);
    read_accuracy(d);
    d.timeline = timeline(left_out.step);
    d.hamiltonian = read_hamiltonian(document_, scope_, d.grid);
    d.environment = read_environment(document_, scope_, d.grid, d.hamiltonian);
    d.mean_field = read_mean_field(document_, scope_);
    d.events = read_events(document_, scope_);
    d.initial =
        read_initial(document_, scope_, d.grid, d.initial_hamiltonian(), path_.parent_path());
    d.order = left_out.step ? 4 : 2;
    if (!left_out.order) d.order = static_cast<int>(scope_.integer("time.order"));
    if (!d.accuracy.tolerance) require_steppable(d);
    d.observables = observables();
    d.observables.every *= d.timeline.substeps;
    d.output = output(d);
    const bool stops = document_.take_one<std::string>("health.action") == "stop";
    d.health_action = stops ? HealthAction::stop : HealthAction::warn;
    d.compute = compute();
  }

  [[nodiscard]] const Scope& scope() const { return scope_; }

 private:
  void read_accuracy(Description& d) {
    Accuracy& accuracy = d.accuracy;
    if (is_tolerance_off(document_)) {
      document_.suggest("time.order", {std::int64_t{2}});
      if (document_.has("time.step")) return;
      throw KeyError("time.step",
                     "this is missing, and with accuracy.tolerance = \"off\" nothing chooses it; "
                     "give the time step");
    }
    const double tolerance = scope_.real("accuracy.tolerance");
    if (tolerance < least_tolerance || tolerance > largest_tolerance) {
      throw KeyError("accuracy.tolerance",
                     fmt::format("expected a number from {} to {}, or \"off\", not {}",
                                 least_tolerance, largest_tolerance, tolerance));
    }
    accuracy.tolerance = tolerance;
    accuracy.as_written = d.grid;
    accuracy.left_out.step = !document_.has("time.step");
    accuracy.left_out.order = !document_.has("time.order");
    accuracy.awaits_choices = accuracy.left_out.grid() || accuracy.left_out.step;
    if (document_.has("accuracy.max_cells")) {
      accuracy.max_cells = scope_.real("accuracy.max_cells");
    } else if (std::ranges::none_of(accuracy.left_out.axes.values, &LeftOut::OfAxis::points)) {
      accuracy.max_cells = std::max(0x1p24, 16 * d.grid.bytes(1));
    }
  }

  Timeline timeline(bool is_step_left_out) {
    const double start = scope_.real("time.start");
    const double end = scope_.real("time.end");
    const auto fewest_rows = static_cast<double>(100 * scope_.integer("observables.every"));
    const double step = is_step_left_out ? (end - start) / fewest_rows : scope_.real("time.step");
    const Step substeps = scope_.integer("time.substeps");
    if (end <= start) {
      throw KeyError("time.end",
                     fmt::format("expected more than time.start = {}, not {}", start, end));
    }
    const double steps = std::max(1.0, (end - start) / step) * static_cast<double>(substeps);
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
    return timeline.subdivided(substeps);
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
    observables.survival = document_.take_one<bool>("observables.survival");
    observables.correlations = read_correlations(document_, scope_);
    return observables;
  }

  Output output(Description& d) {
    d.accuracy.left_out.projection_interval = !document_.has("output.projection_interval");
    document_.suggest("output.projection_interval", {d.usual_projection_interval()});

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

Source Source::stored(const std::filesystem::path& file, const std::string& text) {
  Source source{file, text, {}};
  if (text.find("\n[accuracy]\n") == std::string::npos)
    source.overrides = {"accuracy.tolerance=off"};
  const std::filesystem::path folder = file.parent_path();
  const std::filesystem::path copies =
      (folder.filename() == "snapshots" ? folder.parent_path() : folder) / stored_tables_name;
  if (std::error_code unreadable; exists(copies, unreadable)) source.stored_tables = copies;
  return source;
}

void write_out_choices(Config& config, const Description& chosen) {
  const auto write = [&](const std::string& key, auto value) {
    const auto number = static_cast<double>(value);
    std::vector<Expression>& meaning = config.meanings[key];
    if (!meaning.empty() && meaning.front().value() == number) return;
    meaning = {number, number};
    config.document.restate(key, {value});
  };
  for (const Axis axis : chosen.grid.axes()) {
    if (chosen.accuracy.awaits_choices && chosen.accuracy.left_out.axes[axis].any()) continue;
    const std::string key = fmt::format("grid.{}.", name_of(axis));
    write(key + "min", chosen.grid[axis].min);
    write(key + "max", chosen.grid[axis].max);
    write(key + "points", chosen.grid[axis].points);
    if (const auto window = chosen.grid[axis].conjugate_max;
        window && window != config.description.grid[axis].conjugate_max)
      write(key + "conjugate_max", *window);
  }
  config.description = chosen;
  if (chosen.accuracy.awaits_choices) return;
  if (chosen.accuracy.left_out.step)
    write("time.step", as_typed(chosen.timeline.row_step(), 1e-15 * chosen.timeline.row_step()));
  write("time.substeps", chosen.timeline.substeps);
  write("time.order", std::int64_t{chosen.order});
  write("output.projection_interval", chosen.output.projection_interval);
}

Config read_config(std::vector<Setting> settings, const std::filesystem::path& path,
                   const std::filesystem::path& stored_tables) {
  std::optional<SweepTable> sweep = take_sweep_table(settings, path.string());
  Config config(Document(path.string(), settings));
  config.sweep = std::move(sweep);
  config.stored_tables = stored_tables;
  locating_errors(config, [&] {
    config.description.tables = read_tables(config.document, path.parent_path(), stored_tables);
    Reader reader(config, path);
    reader.read();
    config.meanings = reader.scope().keys_read();
    config.used_names = reader.scope().used_names();
    config.parameters = reader.scope().numbers();
    find_rings(config);
    report_unused(settings, config);
  });
  return config;
}

}  // namespace wigner::config
