#include "outputs/run_directory.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <vector>

#include "core/atomic_file.hpp"
#include "core/errors.hpp"

namespace wigner {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view config_name = "config.toml";
constexpr std::string_view observables_name = "observables.h5";
constexpr std::string_view projections_name = "projections.h5";
constexpr std::string_view snapshots_name = "snapshots";

/// The first line of a config that we wrote. Without it, config.toml is somebody's input.
constexpr std::string_view config_heading =
    "# The config of this run, as wigner_sim resolved it. --overwrite replaces this file.";

bool is_snapshot_name(std::string_view name) {
  constexpr std::size_t fewest_digits = 6;
  if (!name.starts_with("w_") || !name.ends_with(".h5")) return false;
  const std::string_view number = name.substr(2, name.size() - 5);
  return number.size() >= fewest_digits &&
         number.find_first_not_of("0123456789") == std::string_view::npos;
}

bool is_result_name(std::string_view name) {
  return name == config_name || name == observables_name || name == projections_name;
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

bool is_our_config(const fs::path& path) {
  std::string heading(config_heading.size(), ' ');
  std::ifstream(path).read(heading.data(), std::ssize(heading));
  return heading == config_heading;
}

[[noreturn]] void refuse(const fs::path& directory, std::string_view cause) {
  throw InputError(
      fmt::format("cannot write results to {}: {}; choose another directory with "
                  "--output",
                  directory.string(), cause));
}

void require_writable(const fs::path& directory) {
  fs::path existing = fs::absolute(directory);
  while (!fs::exists(existing)) existing = existing.parent_path();
  if (!fs::is_directory(existing)) refuse(directory, existing.string() + " is not a directory");
  if (::access(existing.c_str(), W_OK | X_OK) != 0) {
    refuse(directory, std::generic_category().message(errno));
  }
}

}  // namespace

RunDirectory::RunDirectory(fs::path path, bool overwrite) : path_(std::move(path)) {
  try {
    require_writable(path_);
    require_writable(path_ / snapshots_name);
    if (fs::exists(path_ / config_name) && !is_our_config(path_ / config_name)) {
      refuse(path_, "it holds a config.toml of your own, which the run would replace");
    }
    if (const std::vector<fs::path> found = earlier_results(path_); !overwrite && !found.empty()) {
      // The last by name is no hidden temporary file, if there is any other.
      throw InputError(fmt::format(
          "{} already holds files of a run, such as {}; replace them with --overwrite, or choose "
          "another directory with --output",
          path_.string(), std::ranges::max(found).lexically_relative(path_).string()));
    }
  } catch (const fs::filesystem_error& error) {
    refuse(path_, error.code().message());
  }
}

bool RunDirectory::would_remove(const fs::path& file) const {
  return std::ranges::any_of(earlier_results(path_), [&](const fs::path& result) {
    std::error_code missing;
    return fs::equivalent(result, file, missing);
  });
}

void RunDirectory::prepare(const std::string& config) const {
  std::error_code error;
  fs::create_directories(path_, error);
  if (error) refuse(path_, error.message());
  for (const fs::path& file : earlier_results(path_)) {
    if (file.filename() != config_name) fs::remove(file);
  }
  if (fs::is_directory(fs::symlink_status(path_ / snapshots_name)) &&
      fs::is_empty(path_ / snapshots_name)) {
    fs::remove(path_ / snapshots_name);
  }
  publish_file(path_ / config_name, fmt::format("{}\n\n{}", config_heading, config));
}

fs::path RunDirectory::observables() const { return path_ / observables_name; }
fs::path RunDirectory::projections() const { return path_ / projections_name; }

fs::path RunDirectory::snapshot(int number) const {
  return path_ / snapshots_name / fmt::format("w_{:06}.h5", number);
}

}  // namespace wigner
