#include "app/input_files.hpp"

#include <fmt/format.h>

#include "core/equation.hpp"
#include "core/text.hpp"
#include "outputs/checkpoint.hpp"
#include "outputs/checksum.hpp"
#include "outputs/snapshot_reader.hpp"

namespace wigner {
namespace {

namespace fs = std::filesystem;

/// Calls visit(key of its path, state).
void for_each_stored_state(auto& description, auto visit) {
  for (auto& component : description.initial) {
    if (auto* const state = std::get_if<StoredState>(&component.state))
      visit(component.key + ".path", *state);
  }
}

bool is_a_file(const fs::path& path) {
  std::error_code unreadable;
  return fs::is_regular_file(path, unreadable);
}

std::optional<Multiply> inverse_kick_of(const fs::path& path) {
  if (!holds_checkpoint(path)) return std::nullopt;
  const Checkpoint checkpoint = read_checkpoint(path);
  const Progress& progress = checkpoint.progress;
  if (!progress.is_in_flight) return std::nullopt;
  Description run =
      config::parse_config(Hdf5Reader(path).text("config").value_or(""), path).description;
  run.timeline = progress.timeline;
  return inverse_of(real_time(run).half_kick, run.timeline.time(progress.step),
                    run.compute.precision);
}

}  // namespace

void take_checksums(Description& description) {
  for_each_stored_state(description, [](const std::string& /*key*/, StoredState& state) {
    if (state.checksum.empty() && is_a_file(state.path))
      state.checksum = checksum_of_file(state.path);
  });
}

std::string list_of_inputs(const Description& description) {
  std::string lines;
  for_each_stored_state(description, [&](const std::string& key, const StoredState& state) {
    lines += fmt::format("{} {}\n", key, state.checksum);
  });
  return lines;
}

std::optional<std::string> checksum_in(const std::string& inputs, const std::string& key) {
  for (const std::string& line : lines_of(inputs)) {
    if (line.starts_with(key + ' ')) return line.substr(key.size() + 1);
  }
  return std::nullopt;
}

void examine_stored_states(config::Config& config) {
  const double start = config.description.timeline.start;
  for_each_stored_state(config.description, [&](const std::string& key, StoredState& state) {
    const double time = SnapshotReader(state.path, key).time().value_or(start);
    if (std::abs(time - start) > step_tolerance * std::abs(time)) {
      config.notes.push_back(fmt::format(
          "{0} is a state of t = {1}, and this run starts at t = {2}; to go on with its clock, set "
          "time.start = {1}",
          key, time, start));
    }
    try {
      state.inverse_kick = inverse_kick_of(state.path);
    } catch (const ReadError& error) {
      throw KeyError(key,
                     fmt::format("cannot start from {}: {}", state.path.string(), error.what()));
    }
  });
}

void require_same_inputs(config::Config& config, const config::Config& stored,
                         const std::string& stored_inputs) {
  take_checksums(config.description);
  for_each_stored_state(config.description, [&](const std::string& key, const StoredState& state) {
    const config::Value& stored_path = stored.document.taken().at(key);
    const fs::path then = std::get<std::string>(stored_path.items.front());
    const auto require = [&](bool is_the_same) {
      if (is_the_same) return;
      throw KeyError(key, fmt::format("{} is not the state that the stored run started from, which "
                                      "was {} as it was then. Restore that, or start anew with "
                                      "--overwrite or another --output",
                                      state.path.string(), then.string()));
    };
    if (state.checksum.empty()) {
      // A run that moves to another machine needs its initial state no more.
      require(!is_a_file(then) && state.path.filename() == then.filename());
      config.document.restate(key, stored_path);
      config.unused.push_back(fmt::format("{} is gone, and not needed; the run started from {}",
                                          state.path.string(), then.string()));
    } else if (!stored_inputs.empty()) {
      require(checksum_in(stored_inputs, key) == state.checksum);
    } else {
      if (!is_a_file(then)) {
        throw KeyError(
            key, fmt::format("the stored run has no checksum of {0}, which is gone, so {1} cannot "
                             "be compared with it. Name {0} as before; it is not needed",
                             then.string(), state.path.string()));
      }
      require(checksum_of_file(then) == state.checksum);
      config.unused.push_back(
          fmt::format("the stored run has no checksum of {}, so a change to it since "
                      "then would not show",
                      then.string()));
    }
  });
}

}  // namespace wigner
