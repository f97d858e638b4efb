#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "core/precision.hpp"

namespace wigner {

/// The 64-bit XXH3 hash of all that is added, however that is cut into parts.
class Checksum {
 public:
  Checksum();
  Checksum(const Checksum&) = delete;
  Checksum& operator=(const Checksum&) = delete;
  ~Checksum();

  void add(std::string_view text);

  /// As a file holds them in this precision.
  void add(std::span<const double> values, Precision stored);

  [[nodiscard]] std::string hexadecimal() const;

 private:
  struct State;

  void add_bytes(std::span<const std::byte> bytes);

  std::unique_ptr<State> state_;
};

/// Of its bytes. Throws an InputError.
std::string checksum_of_file(const std::filesystem::path& path);

}  // namespace wigner
