#include "outputs/resumption.hpp"

#include "input/resuming.hpp"
#include "outputs/growing_file.hpp"
#include "outputs/initial_files.hpp"

namespace wigner {
namespace {

namespace fs = std::filesystem;

auto reading(const fs::path& path, auto work) {
  return explaining_read_errors(
      "cannot resume from " + path.string(),
      ". Restore it from a copy, or start anew with --overwrite or another --output", work);
}

std::string attribute_of(const fs::path& path, const char* name) {
  return reading(path, [&] {
    std::optional<std::string> text = Hdf5Reader(path).text(name);
    if (!text) throw ReadError(fmt::format("it has no attribute {}", name));
    return *std::move(text);
  });
}

std::string attribute_or_nothing(const fs::path& path, const char* name) {
  return reading(path, [&] { return Hdf5Reader(path).text(name).value_or(""); });
}

std::string inputs_of(const fs::path& path) { return attribute_or_nothing(path, "inputs"); }

/// The config that a file of results holds, which must be of the same run as this one.
config::Config matching_config(const fs::path& path, config::Config& config) {
  config::Config stored = config::parse_stored_config(attribute_of(path, "config"), path);
  config::take_over_choices(config, stored, attribute_or_nothing(path, "config_as_given"));
  config::require_same_run(config, stored);
  require_same_inputs(config, stored, inputs_of(path));
  return stored;
}

Checkpoint checkpoint_in(const fs::path& path) {
  return reading(path, [&] { return read_checkpoint(path); });
}

Index rows_of(const fs::path& path) {
  return reading(path, [&] { return Hdf5Reader(path).rows(); });
}

/// They must be of the same run as the file `model`, which the config matches.
void require_rows(const fs::path& path, Index rows, const config::Config& config,
                  const fs::path& model) {
  for (const StoredRows& part : reading(path, [&] { return find_rows(path, rows); })) {
    reading(part.path, [&] {
      try {
        config::require_same_run(
            config, config::parse_stored_config(attribute_of(part.path, "config"), part.path));
      } catch (const KeyError& difference) {
        throw ReadError("it is of another run, with another " + difference.key());
      }
      if (inputs_of(part.path) != inputs_of(model))
        throw ReadError("it is of another run, from another initial state");
    });
  }
}

/// The latest of the snapshots at which the run has been finished.
std::optional<fs::path> latest_final_snapshot(const RunDirectory& directory) {
  for (const fs::path& path : directory.snapshots()) {
    if (reading(path, [&] { return holds_checkpoint(path); })) return path;
  }
  return std::nullopt;
}

Timeline timeline_to(double end, const Progress& progress) {
  const auto& [stored, step, is_half_kick_ahead, findings] = progress;
  if (!stored.is_later(end, stored.end) && !stored.is_later(stored.end, end)) return stored;
  if ((end - stored.start) / stored.step_size > static_cast<double>(most_steps)) {
    throw KeyError(
        "time.end",
        fmt::format(
            "with the stored step of {:.9g}, this is more than the limit of 10^9 steps; end sooner",
            stored.step_size));
  }
  // A state that is half a kick ahead has begun a step of the stored size.
  const Timeline timeline = stored.continued(step, end);
  if (!stored.is_later(end, stored.time(step)) ||
      (is_half_kick_ahead && timeline.last_equal_step() == step)) {
    throw KeyError("time.end",
                   fmt::format("the stored run has already reached t = {:.9g}; end at {:.9g} or "
                               "later, or start anew with --overwrite or another --output",
                               stored.time(step), stored.time(step + 1)));
  }
  return timeline;
}

Resumption resume_from(const fs::path& path, config::Config& config,
                       const RunDirectory& directory) {
  Checkpoint checkpoint = checkpoint_in(path);
  config::keep_stored_intervals(config, matching_config(path, config));
  require_rows(directory.observables(), checkpoint.counts.series, config, path);
  require_rows(directory.projections(), checkpoint.counts.frames, config, path);

  Progress& progress = checkpoint.progress;
  progress.timeline.start = config.description.timeline.start;
  progress.timeline.substeps = config.description.timeline.substeps;
  progress.timeline = timeline_to(config.description.timeline.end, progress);
  config.description.timeline = progress.timeline;
  // If the run ends right here after all, it writes this snapshot again.
  if (checkpoint.is_a_snapshot && progress.step == progress.timeline.steps) {
    --checkpoint.counts.snapshots;
  }
  return {path, checkpoint, inputs_of(path), attribute_or_nothing(path, "config_as_given"),
          checkpoint.is_a_snapshot && progress.step < progress.timeline.steps};
}

[[noreturn]] void refuse_end(double reached) {
  throw KeyError("time.end",
                 fmt::format("the stored run has already reached t = {:.9g}; end there or later, "
                             "or start anew with --overwrite or another --output",
                             reached));
}

StoredRun extend(config::Config& config, const RunDirectory& directory) {
  const config::Config stored = matching_config(directory.observables(), config);
  const Timeline& asked = config.description.timeline;
  const double end = stored.description.timeline.end;
  require_rows(directory.projections(), 1, config, directory.observables());
  if (asked.is_later(end, asked.end)) refuse_end(end);
  if (!asked.is_later(asked.end, end)) {
    config::require_same_output(config, stored);
    return AlreadyComplete{end, attribute_or_nothing(directory.observables(), "error")};
  }

  const std::optional<fs::path> last = latest_final_snapshot(directory);
  if (!last || checkpoint_in(*last).counts.series != rows_of(directory.observables())) {
    throw KeyError("time.end",
                   fmt::format("the stored run finished at t = {:.9g} and cannot be extended, as "
                               "{}; start anew with --overwrite or another --output",
                               end,
                               stored.description.output.snapshots
                                   ? "its final snapshot is gone"
                                   : "output.snapshots = false left no state"));
  }
  return resume_from(*last, config, directory);
}

/// What is left must be of this run, and lie within it, so that all of it is computed again.
void require_remains_within(config::Config& config, const RunDirectory& directory) {
  std::vector<fs::path> remains = directory.snapshots();
  remains.resize(std::min<std::size_t>(remains.size(), 1));
  for (const fs::path& path : {directory.observables(), directory.projections()}) {
    if (fs::exists(path)) remains.push_back(path);
  }
  if (remains.empty() && fs::exists(directory.config())) {
    const fs::path path = directory.config();
    config::Config stored = config::parse_stored_config(config::read_text_file(path), path);
    if (!stored.description.accuracy.awaits_choices && !stored.description.accuracy.left_out.order)
      config::take_over_choices(config, stored, "");
    config::require_same_run(config, stored);
  }
  const Timeline& asked = config.description.timeline;
  for (const fs::path& path : remains) {
    matching_config(path, config);
    const double reached = reading(path, [&] {
      const Hdf5Reader file(path);
      return file.rows() == 0 ? asked.start : file.records({}, file.rows() - 1, 1).times.front();
    });
    if (asked.is_later(reached, asked.end)) refuse_end(reached);
  }
}

/// What a run has left before its first checkpoint is computed again. Nothing else is given up.
StoredRun without_checkpoint(const std::string& status, config::Config& config,
                             const RunDirectory& directory) {
  config::Config matched = config;
  require_remains_within(matched, directory);
  const std::optional<fs::path> final = latest_final_snapshot(directory);
  if (final && !status.empty() &&
      checkpoint_in(*final).counts.series <= rows_of(directory.observables())) {
    return resume_from(*final, config, directory);
  }
  if (!directory.old_files().finished.empty()) {
    throw InputError(
        fmt::format("cannot resume, as {} is gone. Restore it from a copy, or start anew with "
                    "--overwrite or another --output",
                    (status.empty() ? directory.observables() : directory.checkpoint()).string()));
  }
  if (fs::exists(directory.search())) {
    matched = config;
    if (matching_config(directory.search(), matched).description.timeline.end ==
        config.description.timeline.end) {
      config = matched;
      return StoredSearch{checkpoint_in(directory.search()).progress.health};
    }
  }
  // What a run without a tolerance has begun is done again without one.
  if (!matched.description.accuracy.tolerance) config = matched;
  return NothingYet{};
}

}  // namespace

StoredRun find_stored_run(config::Config& config, const RunDirectory& directory) {
  const std::string status =
      fs::exists(directory.observables()) ? attribute_of(directory.observables(), "status") : "";
  if (status == "finished" || status == "inaccurate") return extend(config, directory);
  if (fs::exists(directory.checkpoint()))
    return resume_from(directory.checkpoint(), config, directory);
  return without_checkpoint(status, config, directory);
}

void Resumption::load(const States& states) const {
  reading(path, [&] { read_states(path, checkpoint, states); });
}

}  // namespace wigner
