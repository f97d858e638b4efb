#include "outputs/initial_files.hpp"

#include <fmt/format.h>

#include "input/tables.hpp"
#include "outputs/checkpoint.hpp"
#include "outputs/snapshot_reader.hpp"
#include "physics/preparation.hpp"
#include "support/text.hpp"

namespace wigner {
namespace {

namespace fs = std::filesystem;

bool is_a_file(const fs::path& path) {
  std::error_code unreadable;
  return fs::is_regular_file(path, unreadable);
}

std::optional<Multiply> inverse_kick_of(const fs::path& path) {
  if (!holds_checkpoint(path)) return std::nullopt;
  const Checkpoint checkpoint = read_checkpoint(path);
  const Progress& progress = checkpoint.progress;
  if (!progress.is_half_kick_ahead) return std::nullopt;
  Description run = prepared(
      config::parse_stored_config(Hdf5Reader(path).text("config").value_or(""), path).description);
  run.timeline = progress.timeline;
  if (run.mean_field)
    throw ReadError("it is half a kick of a mean field ahead; take a snapshot, or resume its run");
  return inverse_of(real_time(run).opening(), run.timeline.time(progress.step),
                    run.compute.precision);
}

}  // namespace

void take_checksums(Description& description) {
  for (StoredState* const state : description.stored_states()) {
    if (state->checksum.empty() && is_a_file(state->path))
      state->checksum = checksum_of_file(state->path);
  }
}

void store_tables(const Description& description, const fs::path& path) {
  if (description.tables.empty()) return;
  Hdf5File file(path);
  file.set_integer("format_version", format_version);
  for (const TableFile& given : description.tables) {
    const Table& table = *given.table;
    std::vector<Hdf5File::Dataset> dimensions;
    for (const std::vector<double>& points : table.points()) {
      const std::string name = fmt::format("{}.{}", table.name(), dimensions.size());
      dimensions.push_back(file.add_dimension(name, "argument", std::ssize(points)));
      file.write(dimensions.back(), {0}, points);
    }
    file.write(file.add_variable(table.name(), "values", dimensions), {0}, table.values());
  }
  file.publish();
}

std::string list_of_inputs(Description description) {
  std::string lines;
  for (const TableFile& file : description.tables)
    lines += fmt::format("{} {}\n", file.key, file.checksum);
  for (StoredState* const state : description.stored_states()) {
    lines += fmt::format("{} {}\n", state->key, state->checksum);
  }
  return lines;
}

std::optional<std::string> checksum_in(const std::string& inputs, const std::string& key) {
  for (const std::string& line : lines_of(inputs)) {
    if (line.starts_with(key + ' ')) return line.substr(key.size() + 1);
  }
  return std::nullopt;
}

void open_initial_files(config::Config& config) {
  const double start = config.description.timeline.start;
  for (StoredState* const state : config.description.stored_states()) {
    if (state->open) continue;
    state->open = [path = state->path, key = state->key] {
      return std::make_shared<SnapshotReader>(path, key);
    };
    const double time = SnapshotReader(state->path, state->key).time().value_or(start);
    if (std::abs(time - start) > step_tolerance * std::abs(time)) {
      config.notes.push_back(
          fmt::format("{0} is a state of t = {1}, and this run starts at t = {2}; to go on with "
                      "its clock, set time.start = {1}",
                      state->key, time, start));
    }
    try {
      state->inverse_kick = inverse_kick_of(state->path);
    } catch (const ReadError& error) {
      throw KeyError(state->key,
                     fmt::format("cannot start from {}: {}", state->path.string(), error.what()));
    }
  }
}

void require_same_inputs(config::Config& config, const config::Config& stored,
                         const std::string& stored_inputs) {
  for (const TableFile& file : config.description.tables) {
    const std::string& name = file.table->name();
    if (!config.used_names.contains(name) || checksum_in(stored_inputs, file.key) == file.checksum)
      continue;
    throw KeyError(
        file.key,
        fmt::format("{} has changed: it is not the table that the stored run has. Restore "
                    "it, take the variable {} of the run's {}, or start anew with "
                    "--overwrite or another --output",
                    file.path.string(), name, config::stored_tables_name));
  }
  take_checksums(config.description);
  for (StoredState* const state : config.description.stored_states()) {
    const config::Value& stored_path = stored.document.taken().at(state->key);
    const fs::path then = std::get<std::string>(stored_path.items.front());
    const auto require = [&](bool is_the_same) {
      if (is_the_same) return;
      throw KeyError(
          state->key,
          fmt::format("{} is not the state that the stored run started from, which was {} as it "
                      "was then. Restore that, or start anew with --overwrite or another --output",
                      state->path.string(), then.string()));
    };
    if (state->checksum.empty()) {
      // A run that moves to another machine needs its initial state no more.
      require(!is_a_file(then) && state->path.filename() == then.filename());
      config.document.restate(state->key, stored_path);
      config.unused.push_back(fmt::format("{} is gone, and not needed; the run started from {}",
                                          state->path.string(), then.string()));
    } else if (!stored_inputs.empty()) {
      require(checksum_in(stored_inputs, state->key) == state->checksum);
    } else {
      if (!is_a_file(then)) {
        throw KeyError(
            state->key,
            fmt::format("the stored run has no checksum of {0}, which is gone, so {1} cannot be "
                        "compared with it. Name {0} as before; it is not needed",
                        then.string(), state->path.string()));
      }
      require(checksum_of_file(then) == state->checksum);
      config.unused.push_back(fmt::format(
          "the stored run has no checksum of {}, so a change to it since then would not show",
          then.string()));
    }
  }
}

}  // namespace wigner
