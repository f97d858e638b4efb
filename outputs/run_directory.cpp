#include "outputs/run_directory.hpp"

#include <charconv>
#include <map>

#include "hdf5/reader.hpp"
#include "input/tables.hpp"
#include "outputs/results_directory.hpp"
#include "support/atomic_file.hpp"

namespace wigner {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view checkpoint_name = "checkpoint.h5";
constexpr std::string_view search_name = "checkpoint_search.h5";
constexpr std::string_view snapshots_name = "snapshots";

constexpr std::string_view config_heading =
    "# The config of this run, as wigner_sim resolved it. --overwrite replaces this file.";
constexpr std::string_view resumed_heading =
    "# The config of this run, as wigner_sim resumed it. --overwrite replaces this file.";

/// The number in PREFIX000123.h5. Empty for any other name.
std::optional<Index> number_in(std::string_view name, std::string_view prefix) {
  constexpr std::size_t fewest_digits = 6;
  if (!name.starts_with(prefix) || !name.ends_with(".h5")) return std::nullopt;
  const std::string_view digits = name.substr(prefix.size(), name.size() - prefix.size() - 3);
  if (digits.size() < fewest_digits ||
      digits.find_first_not_of("0123456789") != std::string_view::npos) {
    return std::nullopt;
  }
  Index number = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), number).ec != std::errc{})
    return std::nullopt;
  return number;
}

std::optional<Index> snapshot_number(std::string_view name) { return number_in(name, "w_"); }

std::string supplement_prefix(const fs::path& file) {
  return fmt::format("checkpoint_{}_", file.stem().string());
}

bool is_supplement_name(std::string_view name) {
  return number_in(name, supplement_prefix(observables_name)) ||
         number_in(name, supplement_prefix(projections_name));
}

bool is_snapshot_name(std::string_view name) { return snapshot_number(name).has_value(); }

bool is_result_name(std::string_view name) {
  return name == config_name || name == observables_name || name == projections_name ||
         name == checkpoint_name || name == search_name || name == report_name ||
         name == config::stored_tables_name || is_supplement_name(name);
}

/// The results in a directory, whole or left unfinished by a run that was killed.
std::vector<fs::path> earlier_results(const fs::path& directory) {
  std::vector<fs::path> found;
  const auto search = [&](const fs::path& folder, bool (*is_ours)(std::string_view)) {
    if (!fs::is_directory(folder)) return;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      if (is_ours(final_name(entry.path().filename().string()))) found.push_back(entry.path());
    }
  };
  search(directory, is_result_name);
  search(directory / snapshots_name, is_snapshot_name);
  return found;
}

bool is_temporary(const fs::path& file) { return final_name(file.filename()) != file.filename(); }

void remove_if_empty(const fs::path& folder) {
  if (fs::is_directory(fs::symlink_status(folder)) && fs::is_empty(folder)) fs::remove(folder);
}

}  // namespace

fs::path supplement_of(const fs::path& file, Index first_row) {
  return file.parent_path() / fmt::format("{}{:06}.h5", supplement_prefix(file), first_row);
}

std::vector<fs::path> supplements_of(const fs::path& file) {
  std::vector<fs::path> found;
  for (const fs::directory_entry& entry : fs::directory_iterator(file.parent_path())) {
    if (number_in(entry.path().filename().string(), supplement_prefix(file)))
      found.push_back(entry.path());
  }
  return found;
}

void RunDirectory::claim(OldResults old_results) {
  try {
    require_writable(path_);
    require_writable(path_ / snapshots_name);
    if (fs::exists(path_)) lock_.emplace(path_);
    require_own_files(path_, "run");
    if (old_results == OldResults::refuse) require_removable(old_files(), old_results);
  } catch (const fs::filesystem_error& error) {
    refuse_directory(path_, error.code().message());
  }
}

/// Only observables.h5 says how far a run has come. Until that appears, it has its temporary name.
/// A resumed run may be the extension of a finished one, whose results it then holds.
bool RunDirectory::is_known_to_be_unfinished() const {
  if (!starts_with(config(), config_heading)) return false;
  if (!fs::exists(observables())) return shows_a_kill();
  try {
    const std::optional<std::string> status = Hdf5Reader(observables()).text("status");
    return status == "running" || status == "failed" || (status == "stopped" && shows_a_kill());
  } catch (const ReadError&) {
    return false;
  }
}

OldFiles RunDirectory::old_files() const {
  OldFiles old{.directory = path_, .paths = earlier_results(path_), .finished = {}};
  // Files that refer to others go first. What shows that the rest is unfinished goes last.
  const auto rank = [&](const fs::path& file) {
    if (file == report() || file == checkpoint()) return 0;
    if (file == projections()) return 1;
    if (file == observables()) return 3;
    return file == config() || file == tables() || file == search() || is_temporary(file) ? 4 : 2;
  };
  std::ranges::sort(old.paths, {}, rank);
  if (!old.paths.empty() && rank(old.paths.front()) < rank(config()) &&
      !is_known_to_be_unfinished())
    old.finished = old.paths.front();
  return old;
}

void RunDirectory::start_afresh(const std::string& config, OldResults old_results) {
  if (!lock_) {
    std::error_code error;
    fs::create_directories(path_, error);
    if (error) refuse_directory(path_, error.message());
    lock_.emplace(path_);
    old_results = OldResults::refuse;  // Another run may have come and gone during the set-up.
  }
  require_lock();
  remove_results(old_files(), old_results, [] {});
  remove_if_empty(path_ / snapshots_name);
  write_config(config_heading, config);
}

void RunDirectory::require_lock() const {
  if (!is_lost()) return;
  throw RunError(fmt::format(
      "this run has lost its lock on {}, as another has taken the directory over or the lock file "
      "was removed, so it writes no more",
      path_.string()));
}

void RunDirectory::discard_attempt(const std::string& config) const {
  require_lock();
  // With this heading, what a kill leaves of them counts as unfinished.
  write_config(config_heading, config);
  for (const fs::path& file : old_files().paths) {
    if (file != this->config() && file != tables() && file != search()) fs::remove(file);
  }
}

void RunDirectory::link_checkpoint(const fs::path& state) const {
  AtomicFile link(checkpoint());
  std::error_code error;
  fs::create_hard_link(state, link.temporary(), error);
  if (error) link.copy_from(state);
  link.publish();
}

void RunDirectory::release() {
  lock_.reset();
  remove_if_empty(path_ / snapshots_name);
  remove_if_empty(path_);
}

void RunDirectory::go_on_from(const fs::path& state, Index kept_snapshots,
                              const std::string& config) {
  require_lock();
  fs::remove(report());
  write_config(resumed_heading, config);
  if (state != checkpoint()) link_checkpoint(state);
  for (const fs::path& file : earlier_results(path_)) {
    const std::optional<Index> number = snapshot_number(file.filename().string());
    if (is_temporary(file) || (number && *number >= kept_snapshots)) fs::remove(file);
  }
}

void RunDirectory::write_config(std::string_view heading, const std::string& config) const {
  publish_file(this->config(), fmt::format("{}\n\n{}", heading, config));
}

void RunDirectory::remove_leftovers() const {
  for (const fs::path& file : earlier_results(path_)) {
    if (is_temporary(file) || file == checkpoint() || file == search() ||
        is_supplement_name(file.filename().string()))
      fs::remove(file);
  }
}

bool RunDirectory::would_remove(const fs::path& file) const {
  return std::ranges::any_of(earlier_results(path_), [&](const fs::path& result) {
    std::error_code missing;
    return fs::equivalent(result, file, missing);
  });
}

std::optional<double> RunDirectory::room_in_bytes() const {
  try {
    std::optional<double> bytes = free_disk_bytes(path_);
    if (!bytes) return std::nullopt;
    for (const fs::path& file : earlier_results(path_)) {
      *bytes += static_cast<double>(fs::file_size(file));
    }
    return bytes;
  } catch (const fs::filesystem_error&) {
    return std::nullopt;
  }
}

fs::path RunDirectory::config() const { return path_ / config_name; }
fs::path RunDirectory::observables() const { return path_ / observables_name; }
fs::path RunDirectory::projections() const { return path_ / projections_name; }
fs::path RunDirectory::checkpoint() const { return path_ / checkpoint_name; }
fs::path RunDirectory::search() const { return path_ / search_name; }
fs::path RunDirectory::tables() const { return path_ / config::stored_tables_name; }
fs::path RunDirectory::report() const { return path_ / report_name; }

fs::path RunDirectory::snapshot(Index number) const {
  return path_ / snapshots_name / fmt::format("w_{:06}.h5", number);
}

std::vector<fs::path> RunDirectory::snapshots() const {
  std::map<Index, fs::path, std::greater<>> by_number;
  for (const fs::path& file : earlier_results(path_)) {
    if (const auto number = snapshot_number(file.filename().string())) by_number[*number] = file;
  }
  std::vector<fs::path> paths;
  paths.reserve(by_number.size());
  for (const auto& [number, path] : by_number) paths.push_back(path);
  return paths;
}

bool RunDirectory::shows_a_kill() const {
  // A report may be written at any time, and a config before a finished run is extended.
  return std::ranges::any_of(earlier_results(path_), [](const fs::path& file) {
    const std::string name = final_name(file.filename());
    return is_temporary(file) && name != report_name && name != config_name &&
           name != config::stored_tables_name;
  });
}

}  // namespace wigner
