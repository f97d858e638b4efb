#include "app/sweep/freezing.hpp"

#include "outputs/initial_files.hpp"
#include "support/checksum.hpp"
#include "support/text.hpp"

namespace wigner::sweep {
namespace {

namespace fs = std::filesystem;

std::set<fs::path> snapshots_of(const Plan& plan) {
  std::set<fs::path> paths;
  for (const Demand& demand : plan.demands)
    paths.insert(demand.snapshots.begin(), demand.snapshots.end());
  return paths;
}

/// A file that runs read. It may be too large to copy, so the stored config has a comment on each.
struct Input {
  std::string_view kind;
  fs::path path;
  std::string checksum;

  bool operator<(const Input& other) const { return comment() < other.comment(); }

  [[nodiscard]] std::string comment() const {
    return fmt::format("# The {} {} has the checksum {}.", kind, config::to_text({path.string()}),
                       checksum);
  }

  void require_among(const std::string& stored_text, std::string_view way_to_overwrite) const {
    if (stored_text.find(comment()) != std::string::npos) return;
    throw InputError(
        fmt::format("the sweep has changed: {} is not the {} that it was. Restore it, start "
                    "anew with {}, or choose another directory with --output",
                    path.string(), kind, way_to_overwrite));
  }
};

std::set<Input> inputs_of(const Plan& plan) {
  std::set<Input> inputs;
  for (const fs::path& path : snapshots_of(plan))
    inputs.insert({"snapshot", path, checksum_of_file(path)});
  for (const Demand& demand : plan.demands) {
    for (const auto& [path, checksums] : demand.tables) {
      for (const std::string& checksum : checksums) inputs.insert({"table", path, checksum});
    }
  }
  return inputs;
}

/// By their keys.
std::map<std::string, Input> inputs_of(Description description) {
  std::map<std::string, Input> inputs;
  for (const StoredState* const stored : description.stored_states())
    inputs[stored->key] = {"snapshot", stored->path, stored->checksum};
  for (const TableFile& file : description.tables)
    inputs[file.key] = {"table", file.path, file.checksum};
  return inputs;
}

void require_same_sweep(const config::Sweep& sweep, const Plan& plan,
                        const SweepDirectory& directory, std::string_view way_to_overwrite) {
  // In this order, as another task stores the config before its first run.
  const bool holds_results = directory.holds_results();
  if (!fs::exists(directory.config())) {
    if (!holds_results) return;
    throw InputError(
        fmt::format("{} holds results, but not their config.toml; restore it, start anew with {}, "
                    "or choose another directory with --output",
                    directory.path().string(), way_to_overwrite));
  }
  const config::Sweep stored = stored_sweep(directory);
  if (const auto key = sweep.difference_from(stored)) {
    throw InputError(
        fmt::format("the sweep has changed: {} is not as in {}. Restore it or give that file as "
                    "the config, start anew with {}, or choose another directory with --output",
                    *key, directory.config().string(), way_to_overwrite));
  }
  for (const Input& input : inputs_of(plan))
    input.require_among(stored.source().text, way_to_overwrite);
}

/// --overwrite must not remove a snapshot that the new runs start from.
void require_snapshots_kept(const Plan& plan, const SweepDirectory& directory) {
  const fs::path runs = fs::weakly_canonical(fs::absolute(directory.run(0).parent_path()));
  for (const fs::path& snapshot : snapshots_of(plan)) {
    if (!fs::weakly_canonical(snapshot).string().starts_with((runs / "").string())) continue;
    throw InputError(
        fmt::format("this sweep would overwrite {}, which it starts from; choose another directory "
                    "with --output",
                    snapshot.string()));
  }
}

/// The plan has all runs.
std::string text_to_store(const config::Sweep& sweep, const Plan& plan) {
  std::string text = sweep.frozen_text();
  for (const Input& input : inputs_of(plan)) text += input.comment() + '\n';
  return config::decode_text(text, sweep.source().path);  // It must be within the limits too.
}

}  // namespace

void freeze(const config::Sweep& sweep, const Plan& plan, SweepDirectory& directory,
            OldResults old_results, const std::function<void()>& check_config) {
  directory.require_usable();
  directory.lock();
  if (old_results == OldResults::refuse && directory.holds_results()) {
    throw InputError(
        fmt::format("{} already holds results of a sweep; go on with --resume, replace them with "
                    "--overwrite, or choose another directory with --output",
                    directory.path().string()));
  }
  if (old_results != OldResults::overwrite) {
    if (!directory.holds_runs() && !fs::exists(directory.results()) && directory.holds_results()) {
      require_removable({directory.path(), {}, directory.report()}, old_results);
    }
    require_same_sweep(sweep, plan, directory, "--overwrite");
    if (!fs::exists(directory.config())) directory.write_config(text_to_store(sweep, plan));
    return;
  }
  require_snapshots_kept(plan, directory);
  const std::string text = text_to_store(sweep, plan);
  directory.remove_results(check_config);
  directory.write_config(text);
}

bool freeze_for_a_queue(const config::Sweep& sweep, const Plan& plan, SweepDirectory& directory,
                        OldResults old_results, const std::function<void()>& check_config) {
  freeze(sweep, plan, directory, old_results, check_config);
  if (stored_sweep(directory).frozen_text() == sweep.frozen_text()) return false;
  if (old_results != OldResults::resume) {
    throw InputError(
        fmt::format("{} has these runs with other settings, and queued jobs may read it; change it "
                    "with --resume, or choose another directory with --output",
                    directory.config().string()));
  }
  directory.write_config(text_to_store(sweep, plan));
  return true;
}

void join(const config::Sweep& sweep, const Plan& plan, const SweepDirectory& directory,
          OldResults old_results) {
  directory.require_usable();
  require_same_sweep(sweep, plan, directory, "--freeze --overwrite");
  for (const Demand& demand : plan.demands)
    RunDirectory(directory.run(demand.run)).claim(old_results);
  if (fs::exists(directory.config())) return;
  directory.write_config(text_to_store(sweep, validate_for_a_cluster(sweep)));
}

void require_frozen_snapshots(Description description, const SweepDirectory& directory) {
  for (const auto& [key, input] : inputs_of(std::move(description)))
    input.require_among(frozen_checksums(directory), "--overwrite");
}

std::string frozen_checksums(const SweepDirectory& directory) {
  std::string lines;
  for (const std::string& line : lines_of(config::read_text_file(directory.config()))) {
    if (line.starts_with("# The snapshot ") || line.starts_with("# The table "))
      lines += line + '\n';
  }
  return lines;
}

bool has_frozen_inputs(Description description, const std::string& inputs,
                       const SweepDirectory& directory) {
  return std::ranges::all_of(inputs_of(std::move(description)), [&](const auto& entry) {
    const std::optional<std::string> checksum = checksum_in(inputs, entry.first);
    const Input then{entry.second.kind, entry.second.path, checksum.value_or("")};
    return !checksum || frozen_checksums(directory).find(then.comment()) != std::string::npos;
  });
}

config::Sweep stored_sweep(const SweepDirectory& directory) {
  if (!fs::exists(directory.config())) {
    throw InputError(fmt::format("{} holds no sweep; name the directory of its runs with --output",
                                 directory.path().string()));
  }
  directory.require_usable();
  return config::Sweep(
      config::Source::stored(directory.config(), config::read_text_file(directory.config())));
}

}  // namespace wigner::sweep
