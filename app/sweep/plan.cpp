#include "app/sweep/plan.hpp"

#include <numeric>

#include "app/stop_request.hpp"
#include "outputs/disk_need.hpp"
#include "outputs/initial_files.hpp"
#include "outputs/results_directory.hpp"
#include "outputs/sweep_file.hpp"
#include "simulation/accuracy/grids.hpp"

namespace wigner::sweep {
namespace {

/// Equal for runs that need the same memory. A real number matters only where it is 0, which can
/// take a stage out of the scheme.
std::string shape_of(const config::Config& config) {
  std::string shape;
  for (const auto& [key, value] : config.document.taken()) {
    const auto meanings = config.meanings.find(key);
    const bool is_real = meanings != config.meanings.end() || key.starts_with("parameters.");
    shape += key;
    if (!is_real || std::holds_alternative<std::string>(value.items.front())) {
      shape += to_text(value);
    }
    if (meanings == config.meanings.end()) continue;
    const bool is_whole = config::find_key(key)->takes_integers();
    for (const Expression& meaning : meanings->second) {
      shape +=
          is_whole ? fmt::format(" {}", meaning.value()) : fmt::format(" {}", meaning.vanishes());
    }
  }
  return shape;
}

constexpr Index most_cells_in_a_batch = Index{1} << 20;

class Validator {
 public:
  Validator(const config::Sweep& sweep, const ResourcesFor& resources_for)
      : sweep_(sweep), resources_for_(resources_for) {}

  Demand demand_of(Index run) {
    config::Config config = sweep_.config_of(run);
    used_names_.insert(config.used_names.begin(), config.used_names.end());
    if (!notes_) notes_ = config.unused;
    std::erase_if(*notes_, [&](const std::string& note) {
      return std::ranges::count(config.unused, note) == 0;
    });
    return config::locating_errors(config, [&] {
      if (config.description.accuracy.awaits_choices) {
        open_initial_files(config);
        config.description = starting_point(config.description);
      }
      const Description& description = config.description;
      if (series_ == 0) series_ = Series(description).quantities().size();
      std::vector<std::filesystem::path> snapshots;
      for (const StoredState* const stored : config.description.stored_states())
        snapshots.push_back(stored->path);
      decltype(Demand::tables) tables;
      for (const TableFile& file : description.tables) tables[file.path].insert(file.checksum);
      const Choice& choice = choice_for(config);
      const Grid& grid = description.grid;
      return Demand{.run = run,
                    .kind = choice.kind,
                    .memory = choice.need,
                    .state_bytes = grid.bytes(real_bytes(description.compute.precision)),
                    .cell_steps = static_cast<double>(grid.cells()) *
                                  static_cast<double>(description.timeline.steps),
                    .disk_bytes = DiskNeed(description, series_).at_the_end,
                    .suits_a_batch =
                        choice.kind != PropagatorKind::cpu && grid.cells() <= most_cells_in_a_batch,
                    .threads = description.compute.threads,
                    .names_its_gpu = config.document.has("compute.device"),
                    .snapshots = snapshots,
                    .tables = tables};
    });
  }

  [[nodiscard]] std::vector<std::string> notes() const {
    return notes_.value_or(std::vector<std::string>{});
  }

  [[nodiscard]] std::vector<std::string> idle_parameters() const {
    constexpr std::string_view prefix = "parameters.";
    std::vector<std::string> warnings;
    for (const auto& [key, values, origin, numbers] : sweep_.table().keys) {
      if (!key.starts_with(prefix) || used_names_.contains(key.substr(prefix.size()))) continue;
      if (!sweep_.has_base_value(key)) {
        throw InputError(
            fmt::format("{}: {} is swept, but it is not under [parameters] and no expression uses "
                        "it; check its spelling",
                        origin, key));
      }
      warnings.push_back(fmt::format(
          "{}: sweeping {} has no effect, as no expression uses that name", origin, key));
    }
    return warnings;
  }

 private:
  const Choice& choice_for(config::Config& config) {
    const std::string shape = shape_of(config) + format_points(config.description.grid);
    if (const auto known = choices_.find(shape); known != choices_.end()) return known->second;
    open_initial_files(config);
    const Description& description = config.description;
    return choices_[shape] = choose_propagator(
               problem_of(description), description.compute.propagator,
               resources_for_(description.compute), spare_memory_for_initial_state(description));
  }

  const config::Sweep& sweep_;
  const ResourcesFor& resources_for_;
  std::size_t series_ = 0;  ///< All runs have the same quantities.
  std::map<std::string, Choice> choices_;
  std::set<std::string> used_names_;
  std::optional<std::vector<std::string>> notes_;
};

}  // namespace

double Plan::disk_bytes() const {
  double bytes = 0;
  for (const Demand& demand : demands) bytes += demand.disk_bytes;
  return bytes;
}

std::optional<std::string> Plan::disk_warning(const std::filesystem::path& directory) const {
  const std::optional<double> room = free_disk_bytes(directory);
  if (!room || *room >= disk_bytes()) return std::nullopt;
  return fmt::format(
      "the disk of {} has room for {}, but the runs take {}; free some space, choose another with "
      "--output, or store less through [output] and observables.every",
      directory.string(), format_bytes(*room), format_bytes(disk_bytes()));
}

std::string Plan::largest_memory() const {
  const bool on_gpu = uses_a_gpu();
  const double bytes = largest([&](const Demand& demand) {
    return on_gpu ? demand.memory.gpu_bytes : demand.memory.host_bytes;
  });
  return fmt::format("{} of {} memory", format_bytes(bytes), on_gpu ? "GPU" : "main");
}

Runs runs_between(Index first, Index last) {
  Runs runs(last - first + 1);
  std::iota(runs.begin(), runs.end(), first);
  return runs;
}

Plan validate(const config::Sweep& sweep, const Runs& runs, const ResourcesFor& resources_for) {
  Plan plan;
  Validator validator(sweep, resources_for);
  for (const Index run : runs) {
    StopRequest::throw_if_signalled();
    plan.demands.push_back(sweep.for_run(run, [&] { return validator.demand_of(run); }));
  }
  layout_of(sweep);
  plan.notes = validator.notes();
  if (std::ssize(plan.demands) == sweep.count()) plan.warnings = validator.idle_parameters();
  return plan;
}

Plan validate_for_a_cluster(const config::Sweep& sweep) {
  return validate(sweep, all_runs(sweep), [](const Compute&) { return gpu_node(); });
}

}  // namespace wigner::sweep
