#include "outputs/old_results.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/errors.hpp"

namespace wigner {

void require_removable(const OldFiles& old, OldResults asked) {
  if (asked == OldResults::overwrite) return;
  const auto name_of = [&](const std::filesystem::path& file) {
    return file.lexically_relative(old.directory).string();
  };
  if (asked == OldResults::refuse && !old.paths.empty()) {
    // The last by name is no hidden temporary file, if there is any other.
    throw InputError(fmt::format(
        "{} already holds files of a run, such as {}; go on with --resume, replace them with "
        "--overwrite, or choose another directory with --output",
        old.directory.string(), name_of(std::ranges::max(old.paths))));
  }
  if (!old.finished.empty()) {
    throw InputError(fmt::format(
        "{} holds results that would be lost, such as {}; replace them with --overwrite, or choose "
        "another directory with --output",
        old.directory.string(), name_of(old.finished)));
  }
}

void remove_results(const OldFiles& old, OldResults asked,
                    const std::function<void()>& check_config) {
  require_removable(old, asked);
  if (!old.finished.empty()) check_config();
  for (const std::filesystem::path& file : old.paths) std::filesystem::remove(file);
}

}  // namespace wigner
