#include "support/checksum.hpp"

#define XXH_INLINE_ALL
#include <fmt/format.h>
#include <xxhash.h>

#include <bit>

#include <fstream>

#include "support/errors.hpp"

namespace wigner {

static_assert(std::endian::native == std::endian::little, "checksums are of little-endian values");

Checksum::Checksum() : state_(std::make_shared<XXH3_state_t>()) {
  XXH3_64bits_reset(static_cast<XXH3_state_t*>(state_.get()));
}

void Checksum::add(std::span<const std::byte> bytes) {
  XXH3_64bits_update(static_cast<XXH3_state_t*>(state_.get()), bytes.data(), bytes.size());
}

std::string Checksum::hexadecimal() const {
  return fmt::format("{:016x}", XXH3_64bits_digest(static_cast<XXH3_state_t*>(state_.get())));
}

std::string checksum_of(std::string_view text) {
  return fmt::format("{:016x}", XXH3_64bits(text.data(), text.size()));
}

std::string checksum_of_file(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string block(1 << 20, '\0');
  Checksum checksum;
  while (file.read(block.data(), std::ssize(block)).gcount() > 0) {
    checksum.add(std::as_bytes(std::span(block).first(file.gcount())));
  }
  if (!file.eof()) throw InputError("cannot read " + path.string());
  return checksum.hexadecimal();
}

}  // namespace wigner
