#pragma once

// The one rule by which results are removed, for runs and sweeps alike:
//
//   What may be finished goes only under --overwrite, and only after the config that replaces it
//   has passed its checks.
//
// Files count as finished unless something there shows that they are not. So moving or deleting
// some of them never gives leave to remove the rest.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace wigner {

/// What becomes of the results that a directory already holds.
enum class OldResults : std::uint8_t { refuse, overwrite, resume };

struct OldFiles {
  std::filesystem::path directory;
  std::vector<std::filesystem::path> paths;  ///< In the order of their removal.
  std::filesystem::path finished;            ///< One that may be finished; empty if none is.
};

/// Throws an InputError unless they can be removed. `resume` stands for a start afresh.
void require_removable(const OldFiles& old, OldResults asked);

/// `check_config` throws if the new config cannot run. It is called only if something is at stake.
void remove_results(const OldFiles& old, OldResults asked,
                    const std::function<void()>& check_config);

}  // namespace wigner
