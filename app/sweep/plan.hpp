#pragma once

#include "input/sweep.hpp"
#include "simulation/hardware.hpp"

namespace wigner::sweep {

/// What a run takes.
struct Demand {
  Index run;
  PropagatorKind kind;
  MemoryNeed memory;
  double state_bytes;
  double cell_steps;
  double disk_bytes;
  bool suits_a_batch;  ///< It is too small to keep a GPU busy.
  int threads;         ///< 0 if the config leaves it open.
  bool names_its_gpu;
  std::vector<std::filesystem::path> snapshots;  ///< That it starts from.
  std::map<std::filesystem::path, std::set<std::string>>
      tables{};  // NOLINT(readability-redundant-member-init): the checksums of each file
};

struct Plan {
  std::vector<Demand> demands;
  std::vector<std::string> warnings;
  std::vector<std::string> notes;  ///< On the settings that have no effect in any run.

  /// Of a function of the demands, or a member. There must be some.
  [[nodiscard]] auto largest(auto measure) const {
    return std::invoke(measure, std::ranges::max(demands, {}, measure));
  }
  [[nodiscard]] double disk_bytes() const;

  /// If the disk of this directory cannot hold the runs.
  [[nodiscard]] std::optional<std::string> disk_warning(
      const std::filesystem::path& directory) const;

  /// "2.1 GiB of GPU memory"
  [[nodiscard]] std::string largest_memory() const;

  [[nodiscard]] bool uses_a_gpu() const {
    return largest([](const Demand& demand) { return demand.kind != PropagatorKind::cpu; });
  }
};

/// The numbers of some runs of a sweep.
using Runs = std::vector<Index>;

Runs runs_between(Index first, Index last);
inline Runs all_runs(const config::Sweep& sweep) { return runs_between(0, sweep.count() - 1); }

using ResourcesFor = std::function<Resources(const Compute&)>;

/// Checks the keys, the expressions and the memory of these runs, and nothing that samples the
/// grid. Throws an InputError that names the run.
Plan validate(const config::Sweep& sweep, const Runs& runs, const ResourcesFor& resources_for);

/// For all runs, on the nodes of a cluster.
Plan validate_for_a_cluster(const config::Sweep& sweep);

}  // namespace wigner::sweep
