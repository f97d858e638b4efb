#include "app/sweep/freezing.hpp"

#include <fmt/core.h>

#include "app/config/text_file.hpp"

namespace wigner::sweep {
namespace {

namespace fs = std::filesystem;

void require_same_sweep(const config::Sweep& sweep, const SweepDirectory& directory,
                        std::string_view way_to_overwrite) {
  // In this order, as another task stores the config before its first run.
  const bool holds_runs = directory.holds_runs();
  if (!fs::exists(directory.config())) {
    if (!holds_runs) return;
    throw InputError(fmt::format(
        "{} holds runs, but not their config.toml; restore it, start anew with {}, or choose "
        "another directory with --output",
        directory.path().string(), way_to_overwrite));
  }
  if (const auto key = sweep.difference_from(stored_sweep(directory))) {
    throw InputError(fmt::format(
        "the sweep has changed: {} is not as in {}. Restore it or give that file as the config, "
        "start anew with {}, or choose another directory with --output",
        *key, directory.config().string(), way_to_overwrite));
  }
}

/// --overwrite must not remove a snapshot that the new runs start from.
void require_sources_kept(const config::Sweep& sweep, const SweepDirectory& directory) {
  const fs::path runs = fs::weakly_canonical(fs::absolute(directory.run(0).parent_path()));
  for (const fs::path& source : sweep.stored_states()) {
    if (!fs::weakly_canonical(source).string().starts_with((runs / "").string())) continue;
    throw InputError(
        fmt::format("this sweep would overwrite {}, which it starts from; choose another directory "
                    "with --output",
                    source.string()));
  }
}

void store(const config::Sweep& sweep, const SweepDirectory& directory) {
  directory.write_config(config::decode_text(sweep.frozen_text(), directory.config()));
}

}  // namespace

void freeze(const config::Sweep& sweep, SweepDirectory& directory, OldResults old_results) {
  directory.require_usable();
  directory.lock();
  if (old_results == OldResults::refuse && directory.holds_runs()) {
    throw InputError(fmt::format(
        "{} already holds runs of a sweep; go on with --resume, replace them with --overwrite, or "
        "choose another directory with --output",
        directory.path().string()));
  }
  if (old_results == OldResults::overwrite) {
    require_sources_kept(sweep, directory);
    directory.remove_results();
  } else {
    require_same_sweep(sweep, directory, "--overwrite");
  }
  store(sweep, directory);
}

void join(const config::Sweep& sweep, Range runs, const SweepDirectory& directory,
          OldResults old_results) {
  directory.require_usable();
  require_same_sweep(sweep, directory, "--freeze --overwrite");
  for (Index run = runs.first; run <= runs.last; ++run) {
    RunDirectory(directory.run(run)).claim(old_results);
  }
  if (fs::exists(directory.config())) return;
  validate_for_a_cluster(sweep);
  store(sweep, directory);
}

config::Sweep stored_sweep(const SweepDirectory& directory) {
  if (!fs::exists(directory.config())) {
    throw InputError(fmt::format("{} holds no sweep; name the directory of its runs with --output",
                                 directory.path().string()));
  }
  directory.require_usable();
  return config::Sweep({directory.config(), config::read_text_file(directory.config()), {}});
}

}  // namespace wigner::sweep
