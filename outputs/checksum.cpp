#include "outputs/checksum.hpp"

#define XXH_INLINE_ALL
#include <fmt/format.h>
#include <xxhash.h>

#include <bit>
#include <vector>

#include <fstream>

#include "core/errors.hpp"

namespace wigner {

static_assert(std::endian::native == std::endian::little, "checksums are of little-endian values");

struct Checksum::State {
  XXH3_state_t hash;
};

Checksum::Checksum() : state_(std::make_unique<State>()) { XXH3_64bits_reset(&state_->hash); }

Checksum::~Checksum() = default;

void Checksum::add(std::string_view text) { add_bytes(std::as_bytes(std::span(text))); }

void Checksum::add(std::span<const double> values, Precision stored) {
  if (stored == Precision::float64) {
    add_bytes(std::as_bytes(values));
    return;
  }
  std::vector<float> narrowed;
  narrowed.reserve(values.size());
  for (const double value : values) narrowed.push_back(static_cast<float>(value));
  add_bytes(std::as_bytes(std::span(narrowed)));
}

void Checksum::add_bytes(std::span<const std::byte> bytes) {
  XXH3_64bits_update(&state_->hash, bytes.data(), bytes.size());
}

std::string Checksum::hexadecimal() const {
  return fmt::format("{:016x}", XXH3_64bits_digest(&state_->hash));
}

std::string checksum_of_file(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string block(1 << 20, '\0');
  Checksum checksum;
  while (file.read(block.data(), std::ssize(block)).gcount() > 0) {
    checksum.add(std::string_view(block).substr(0, file.gcount()));
  }
  if (!file.eof()) throw InputError("cannot read " + path.string());
  return checksum.hexadecimal();
}

}  // namespace wigner
