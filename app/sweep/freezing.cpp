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

constexpr std::string_view checksum_heading = "# The snapshot ";

/// Snapshots are too large to copy, so the stored config has this comment for each.
std::string checksum_comment(const fs::path& snapshot, const std::string& checksum) {
  return fmt::format("{}{} has the checksum {}.", checksum_heading,
                     config::to_text({snapshot.string()}), checksum);
}

void require_same_snapshot(const fs::path& snapshot, const std::string& checksum,
                           const std::string& stored_text, std::string_view way_to_overwrite) {
  if (stored_text.find(checksum_comment(snapshot, checksum)) != std::string::npos) return;
  throw InputError(
      fmt::format("the sweep has changed: {} is not the snapshot that it was. Restore it, start "
                  "anew with {}, or choose another directory with --output",
                  snapshot.string(), way_to_overwrite));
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
  for (const fs::path& snapshot : snapshots_of(plan)) {
    require_same_snapshot(snapshot, checksum_of_file(snapshot), stored.source().text,
                          way_to_overwrite);
  }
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
  for (const fs::path& snapshot : snapshots_of(plan)) {
    text += checksum_comment(snapshot, checksum_of_file(snapshot)) + '\n';
  }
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
  for (const StoredState* const stored : description.stored_states()) {
    require_same_snapshot(stored->path, stored->checksum, frozen_checksums(directory),
                          "--overwrite");
  }
}

std::string frozen_checksums(const SweepDirectory& directory) {
  std::string lines;
  for (const std::string& line : lines_of(config::read_text_file(directory.config()))) {
    if (line.starts_with(checksum_heading)) lines += line + '\n';
  }
  return lines;
}

bool has_frozen_inputs(Description description, const std::string& inputs,
                       const SweepDirectory& directory) {
  return std::ranges::all_of(description.stored_states(), [&](const StoredState* stored) {
    const std::optional<std::string> checksum = checksum_in(inputs, stored->key);
    return !checksum || frozen_checksums(directory).find(
                            checksum_comment(stored->path, *checksum)) != std::string::npos;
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
