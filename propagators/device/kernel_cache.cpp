#include "propagators/device/kernel_cache.hpp"

#include <array>
#include <cstdlib>
#include <fstream>
#include <mutex>
#include <sstream>

#include "support/atomic_file.hpp"
#include "support/checksum.hpp"

namespace wigner::gpu {
namespace {

constexpr std::size_t checksum_length = 16;

std::filesystem::path path_in_environment(const char* variable) {
  const char* const value = std::getenv(variable);
  return value == nullptr ? "" : value;
}

}  // namespace

std::filesystem::path KernelCache::default_directory() {
  if (auto own = path_in_environment("WIGNER_SIM_CACHE"); !own.empty()) return own;
  if (auto xdg = path_in_environment("XDG_CACHE_HOME"); !xdg.empty()) return xdg / "wigner_sim";
  if (auto home = path_in_environment("HOME"); !home.empty()) return home / ".cache/wigner_sim";
  return {};
}

std::string KernelCache::fetch(const std::string& key,
                               const std::function<std::string()>& compile) const {
  if (directory_.empty()) return compile();

  // Of the threads that want one entry, the first compiles it and the others then find it.
  static std::array<std::mutex, 256> mutexes;
  const std::lock_guard lock(mutexes[std::hash<std::string>{}(key) % mutexes.size()]);

  // An entry is the key, the checksum of the binary, and the binary.
  const std::filesystem::path path = directory_ / (checksum_of(key) + ".kernel");
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  const std::string entry = std::move(content).str();
  if (entry.size() > key.size() + checksum_length && entry.starts_with(key)) {
    std::string binary = entry.substr(key.size() + checksum_length);
    if (entry.substr(key.size(), checksum_length) == checksum_of(binary)) return binary;
  }

  std::string binary = compile();
  try {
    std::filesystem::create_directories(directory_);
    publish_file(path, key + checksum_of(binary) + binary);
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the next run compiles too
  }
  return binary;
}

}  // namespace wigner::gpu
