#include <fmt/format.h>

#include <algorithm>

#include "input/config.hpp"
#include "support/text.hpp"

namespace wigner::config {
namespace {

/// Any name can be a parameter, so a misspelt one, or m for the mass, is no error.
void report_parameters(const std::vector<Setting>& settings, Config& config) {
  constexpr std::size_t most_listed = 10;
  std::vector<std::string> unused;
  for (const auto& [key, value, origin] : settings) {
    const std::string name = key.substr(key.find('.') + 1);
    if (!key.starts_with("parameters.") || config.used_names.contains(name)) continue;
    if (origin == command_line_origin) {
      config.warnings.push_back(
          fmt::format("--set {} has no effect, as no expression uses that name", key));
    } else if (unused.size() < most_listed) {
      unused.push_back(key);
    }
  }
  if (!unused.empty()) config.unused.push_back("no expression uses " + format_list(unused, "or"));
}

void report_halves(const std::vector<Setting>& settings, Config& config) {
  if (config.description.grid.has(Axis::y)) return;
  for (const auto& [key, value, origin] : settings) {
    if (!value.is_array || !find_key(key)->may_be_pair()) continue;
    config.unused.push_back(
        fmt::format("with one degree of freedom, {} uses only the first of its two values", key));
  }
}

bool has_a_heat_bath(const Config& config) {
  const Description& run = config.description;
  return std::ranges::any_of(run.grid.freedoms(), [&](const DegreeOfFreedom& freedom) {
    return !run.environment.friction.at(freedom.index).vanishes() &&
           !config.meanings.at("environment.temperature")[freedom.index].vanishes();
  });
}

bool has_a_state_of_type(const Config& config, const std::string& type) {
  return std::ranges::any_of(config.document.tables_in("initial"), [&](const std::string& table) {
    return std::get<std::string>(config.document.taken().at(table + ".type").items.front()) == type;
  });
}

/// The keys that act only together with another.
void report_dependent_keys(const std::vector<Setting>& settings, Config& config) {
  const auto report = [&](const std::string& key, bool has_effect, std::string_view reason) {
    const auto given = std::ranges::find(settings, key, &Setting::key);
    if (has_effect || given == settings.end()) return;
    // A resolved config spells out the defaults.
    const std::optional<Value>& fallback = find_key(key)->fallback;
    if (fallback && canonical_text(*fallback) == canonical_text(given->value)) return;
    config.unused.push_back(fmt::format("{} has no effect, as {}", key, reason));
  };
  const auto is_zero = [&](const char* key) {
    return std::ranges::all_of(config.meanings.at(key), &Expression::vanishes);
  };
  const auto is_used = [&](const char* name) { return config.used_names.contains(name); };
  const Description& run = config.description;
  const bool has_bath = has_a_heat_bath(config);

  report("environment.temperature", has_bath || is_zero("environment.temperature"),
         "it acts only through environment.friction, which is 0");
  report("environment.bath", has_bath, "there is no friction with a temperature");
  report("hamiltonian.boltzmann", has_bath || has_a_state_of_type(config, "thermal"),
         "no temperature acts");
  report("hamiltonian.charge", !is_zero("hamiltonian.magnetic_field"),
         "hamiltonian.magnetic_field is 0");
  report("hamiltonian.magnetic_field", !is_zero("hamiltonian.charge"), "hamiltonian.charge is 0");
  report("hamiltonian.mass",
         std::ranges::any_of(std::array{"mass", "mass_x", "mass_y"}, is_used) ||
             has_a_state_of_type(config, "oscillator"),
         "hamiltonian.kinetic is given, and does not use it");
  report("accuracy.max_cells", run.accuracy.tolerance.has_value(), "accuracy.tolerance is \"off\"");
  report("initial.weight", false, "there is only one state");
  report("output.snapshot_interval", run.output.snapshots, "output.snapshots is false");
  report("compute.device", run.compute.propagator != PropagatorKind::cpu,
         "compute.propagator is \"cpu\"");
}

void report_tables_and_events(Config& config) {
  const Description& run = config.description;
  for (const TableFile& file : run.tables) {
    if (!config.used_names.contains(file.table->name()))
      config.unused.push_back("no expression uses tables." + file.table->name());
  }
  const Timeline& timeline = run.timeline;
  for (const Event& event : run.events) {
    if (event.every ? !timeline.is_later(event.times.front(), timeline.end)
                    : !timeline.is_later(timeline.start, event.times.front()) &&
                          !timeline.is_later(event.times.back(), timeline.end))
      continue;
    config.unused.push_back(
        fmt::format("{} has a time outside the run, at which it does not act", event.key));
  }
}

}  // namespace

void report_unused(const std::vector<Setting>& settings, Config& config) {
  report_parameters(settings, config);
  report_halves(settings, config);
  report_tables_and_events(config);
  report_dependent_keys(settings, config);
}

}  // namespace wigner::config
