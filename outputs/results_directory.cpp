#include "outputs/results_directory.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>

#include "support/errors.hpp"

namespace wigner {
namespace {

namespace fs = std::filesystem;

fs::path nearest_existing(const fs::path& directory) {
  fs::path existing = fs::absolute(directory);
  while (!fs::exists(existing)) existing = existing.parent_path();
  return existing;
}

}  // namespace

void refuse_directory(const fs::path& directory, std::string_view cause) {
  throw InputError(
      fmt::format("cannot write results to {}: {}; choose another directory with --output",
                  directory.string(), cause));
}

void require_writable(const fs::path& directory) {
  const fs::path existing = nearest_existing(directory);
  if (!fs::is_directory(existing))
    refuse_directory(directory, existing.string() + " is not a directory");
  if (::access(existing.c_str(), W_OK | X_OK) != 0) {
    refuse_directory(directory, std::generic_category().message(errno));
  }
}

bool starts_with(const fs::path& file, std::string_view heading) {
  constexpr std::string_view byte_order_mark = "\ufeff";  // An editor may have added one.
  std::string start(byte_order_mark.size() + heading.size(), ' ');
  std::ifstream(file).read(start.data(), std::ssize(start));
  return start.substr(start.starts_with(byte_order_mark) ? byte_order_mark.size() : 0)
      .starts_with(heading);
}

bool holds_foreign_report(const fs::path& directory) {
  const fs::path report = directory / report_name;
  return fs::exists(report) && !starts_with(report, report_heading);
}

void require_own_files(const fs::path& directory, std::string_view kind) {
  const auto refuse = [&](std::string_view name) {
    refuse_directory(directory,
                     fmt::format("it holds a {} of your own, which the run would replace", name));
  };
  if (holds_foreign_report(directory)) refuse(report_name);
  const fs::path config = directory / config_name;
  const auto has_config_of = [&](std::string_view owner) {
    return starts_with(config, fmt::format("# The config of this {},", owner));
  };
  const std::string_view other = kind == "run" ? "sweep" : "run";
  const auto holds = [&](std::string_view name) { return fs::exists(directory / name); };
  if (has_config_of(other) ||
      (kind == "run" ? holds(sweep_name) : holds(observables_name) || holds(projections_name))) {
    refuse_directory(directory, fmt::format("it is the directory of a {}", other));
  }
  if (fs::exists(config) && !has_config_of(kind)) refuse(config_name);
}

std::optional<double> free_disk_bytes(const fs::path& directory) {
  try {
    const fs::space_info disk = fs::space(nearest_existing(directory));
    if (disk.capacity > 0) return static_cast<double>(disk.available);
  } catch (const fs::filesystem_error&) {  // NOLINT(bugprone-empty-catch): then it does not say
  }
  return std::nullopt;
}

}  // namespace wigner
