#include "outputs/results_directory.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>

#include "core/errors.hpp"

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

void require_own_config(const fs::path& directory, std::string_view heading) {
  if (!fs::exists(directory / config_name)) return;
  std::string start(heading.size(), ' ');
  std::ifstream(directory / config_name).read(start.data(), std::ssize(start));
  if (start == heading) return;
  for (const char* const kind : {"run", "sweep"}) {
    if (start.starts_with(fmt::format("# The config of this {},", kind)))
      refuse_directory(directory, fmt::format("it is the directory of a {}", kind));
  }
  refuse_directory(directory, "it holds a config.toml of your own, which the run would replace");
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
