#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>

namespace wigner {

/// The 64-bit XXH3 hash of all that is added.
class Checksum {
 public:
  Checksum();

  void add(std::span<const std::byte> bytes);
  [[nodiscard]] std::string hexadecimal() const;

 private:
  std::shared_ptr<void> state_;
};

std::string checksum_of(std::string_view text);

/// Throws an InputError if it cannot be read.
std::string checksum_of_file(const std::filesystem::path& path);

}  // namespace wigner
