#pragma once

#include <filesystem>
#include <functional>
#include <string>

namespace wigner::gpu {

/// Compiled kernels on disk. An entry holds its whole key and a checksum, so a damaged, foreign or
/// colliding file is a miss. A cache that cannot be read or written costs only time.
class KernelCache {
 public:
  /// An empty path turns the cache off.
  explicit KernelCache(std::filesystem::path directory) : directory_(std::move(directory)) {}

  /// $WIGNER_SIM_CACHE, else wigner_sim in $XDG_CACHE_HOME or in ~/.cache.
  static std::filesystem::path default_directory();

  /// The binary stored under `key`, or else the result of `compile`, which is then stored.
  std::string fetch(const std::string& key, const std::function<std::string()>& compile) const;

 private:
  std::filesystem::path directory_;
};

}  // namespace wigner::gpu
