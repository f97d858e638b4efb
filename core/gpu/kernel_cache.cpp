#include "core/gpu/kernel_cache.hpp"

#include <fmt/format.h>

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "core/atomic_file.hpp"

namespace wigner::gpu {
namespace {

constexpr std::size_t digest_length = 16;

/// FNV-1a, in hexadecimal.
std::string digest(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : bytes) hash = (hash ^ byte) * 0x100000001b3;
  return fmt::format("{:0{}x}", hash, digest_length);
}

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

  // An entry is the key, the digest of the binary, and the binary.
  const std::filesystem::path path = directory_ / (digest(key) + ".kernel");
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  const std::string entry = std::move(content).str();
  if (entry.size() > key.size() + digest_length && entry.starts_with(key)) {
    std::string binary = entry.substr(key.size() + digest_length);
    if (entry.substr(key.size(), digest_length) == digest(binary)) return binary;
  }

  std::string binary = compile();
  try {
    std::filesystem::create_directories(directory_);
    publish_file(path, key + digest(binary) + binary);
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the next run compiles too
  }
  return binary;
}

}  // namespace wigner::gpu
