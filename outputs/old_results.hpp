#pragma once

// The one rule by which results are removed, for runs and sweeps alike:
//
//   What may be finished goes only under --overwrite, and only after the config that replaces it
//   has passed its checks.
//
// Files count as finished unless something there shows that they are not. So moving or deleting
// some of them never allows the removal of the rest.

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <vector>

#include "support/errors.hpp"

namespace wigner {

/// What becomes of the results that a directory already holds.
enum class OldResults : std::uint8_t { refuse, overwrite, resume };

struct OldFiles {
  std::filesystem::path directory;
  std::vector<std::filesystem::path> paths;  ///< In the order of their removal.
  std::filesystem::path finished;            ///< One that may be finished; empty if none is.
};

/// Throws an InputError unless they can be removed. `resume` stands for a start afresh.
inline void require_removable(const OldFiles& old, OldResults asked) {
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

/// `check_config` throws if the new config cannot run. It is called only if a file may be finished.
inline void remove_results(const OldFiles& old, OldResults asked,
                           const std::function<void()>& check_config) {
  require_removable(old, asked);
  if (!old.finished.empty()) check_config();
  for (const std::filesystem::path& file : old.paths) std::filesystem::remove(file);
}

}  // namespace wigner
