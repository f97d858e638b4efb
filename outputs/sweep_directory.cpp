#include "outputs/sweep_directory.hpp"

#include <fstream>

#include "hdf5/reader.hpp"
#include "outputs/results_directory.hpp"
#include "support/atomic_file.hpp"

namespace wigner {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view runs_name = "runs";
constexpr std::string_view config_heading =
    "# The config of this sweep, as wigner_sim froze it. Its queued jobs read this file.";

/// A line "exit status N", with " in NAME" for a named submission, and then the message.
constexpr std::string_view failure_name = "error.txt";

/// Also what a kill has left of it.
void remove_failure_in(const fs::path& folder) {
  if (!fs::is_directory(folder)) return;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (final_name(entry.path().filename().string()) == failure_name) fs::remove(entry.path());
  }
}

}  // namespace

std::optional<fs::path> SweepDirectory::holding(const fs::path& config, std::string_view text) {
  if (config.filename() != config_name || !text.starts_with(config_heading)) return std::nullopt;
  return config.has_parent_path() ? config.parent_path() : ".";
}

fs::path SweepDirectory::config() const { return path_ / config_name; }
fs::path SweepDirectory::results() const { return path_ / sweep_name; }
fs::path SweepDirectory::report() const { return path_ / report_name; }

bool SweepDirectory::is_frozen() const { return starts_with(config(), config_heading); }

fs::path SweepDirectory::run(Index number) const {
  return path_ / runs_name / fmt::format("{:04}", number);
}

std::vector<fs::path> SweepDirectory::run_folders() const {
  constexpr std::size_t fewest_digits = 4;
  std::vector<fs::path> folders;
  if (!fs::is_directory(path_ / runs_name)) return folders;
  for (const fs::directory_entry& entry : fs::directory_iterator(path_ / runs_name)) {
    const std::string name = entry.path().filename().string();
    if (name.size() >= fewest_digits && name.find_first_not_of("0123456789") == std::string::npos &&
        !fs::is_empty(entry)) {
      folders.push_back(entry.path());
    }
  }
  return folders;
}

void SweepDirectory::require_usable() const {
  try {
    require_writable(path_);
    require_writable(path_ / runs_name);
    require_own_files(path_, "sweep");
  } catch (const fs::filesystem_error& error) {
    refuse_directory(path_, error.code().message());
  }
}

void SweepDirectory::lock() {
  std::error_code error;
  fs::create_directories(path_, error);
  if (error) refuse_directory(path_, error.message());
  lock_.emplace(path_);
  for (const fs::directory_entry& entry : fs::directory_iterator(path_)) {
    const fs::path meant = path_ / final_name(entry.path().filename().string());
    if (meant != entry.path() && (meant == config() || meant == results() || meant == report()))
      fs::remove(entry.path());
  }
}

bool SweepDirectory::holds_results() const {
  if (holds_runs()) return true;
  if (!fs::exists(results())) return fs::exists(report());
  try {
    const auto is_a_result = [](double norm) { return !std::isnan(norm); };
    return std::ranges::any_of(Hdf5Reader(results()).read_all("final_norm"), is_a_result);
  } catch (const ReadError&) {
    return true;
  }
}

void SweepDirectory::remove_results(const std::function<void()>& check_config) const {
  const std::vector<fs::path> folders = run_folders();
  for (const fs::path& folder : folders) RunDirectory(folder).claim(OldResults::overwrite);
  wigner::remove_results({path_, {report(), results()}, holds_results() ? results() : ""},
                         OldResults::overwrite, check_config);
  for (const fs::path& folder : folders) {
    RunDirectory directory(folder);
    directory.claim(OldResults::overwrite);
    remove_failure_in(folder);
    wigner::remove_results(directory.old_files(), OldResults::overwrite, [] {});
    directory.release();
  }
}

void SweepDirectory::write_config(const std::string& config) const {
  fs::create_directories(path_);
  publish_file(this->config(), fmt::format("{}\n\n{}", config_heading, config));
}

void SweepDirectory::write_failure(Index number, const Failure& failure) const {
  fs::create_directories(run(number));
  try {
    const DirectoryLock lock(run(number));
    publish_file(run(number) / failure_name, fmt::format("exit status {}{}{}\n{}\n", failure.status,
                                                         failure.submission.empty() ? "" : " in ",
                                                         failure.submission, failure.message));
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): that process decides how it ends
  }
}

void SweepDirectory::remove_failure(Index number) const { remove_failure_in(run(number)); }

std::optional<Failure> SweepDirectory::failure(Index number) const {
  std::ifstream file(run(number) / failure_name);
  Failure failure{};
  if (std::string word; !(file >> word >> word >> failure.status)) return std::nullopt;
  std::getline(file, failure.submission);
  failure.submission.erase(0, std::string_view(" in ").size());
  std::getline(file, failure.message, '\0');
  if (failure.message.ends_with('\n')) failure.message.pop_back();
  return failure;
}

}  // namespace wigner
