#include <zlib.h>

#include <bit>

#include "report/page.hpp"
#include "support/errors.hpp"

namespace wigner::report {
namespace {

std::string to_base64(std::span<const Bytef> bytes) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t first = 0; first < bytes.size(); first += 3) {
    const std::size_t count = std::min<std::size_t>(3, bytes.size() - first);
    std::uint32_t group = 0;
    for (std::size_t i = 0; i < count; ++i) group |= bytes[first + i] << (16 - 8 * i);
    for (std::size_t i = 0; i < 4; ++i)
      text += i <= count ? digits[group >> (18 - 6 * i) & 63] : '=';
  }
  return text;
}

std::string pack(std::span<const std::byte> bytes) {
  constexpr int effort = 3;
  uLongf size = compressBound(bytes.size());
  std::vector<Bytef> packed(size);
  const int status = compress2(packed.data(), &size, reinterpret_cast<const Bytef*>(bytes.data()),
                               bytes.size(), effort);
  if (status != Z_OK) throw RunError(std::string("zlib cannot compress: ") + zError(status));
  return to_base64({packed.data(), size});
}

}  // namespace

std::string pack_doubles(std::span<const double> values) {
  static_assert(std::endian::native == std::endian::little, "as browsers read them");
  return pack(std::as_bytes(values));
}

std::string pack_levels(std::span<const std::int16_t> levels) {
  std::vector<std::byte> bytes(2 * levels.size());
  int previous = 0;
  for (std::size_t i = 0; i < levels.size(); ++i) {
    const int change = levels[i] - std::exchange(previous, levels[i]);
    const int zigzag = change >= 0 ? 2 * change : -2 * change - 1;
    bytes[i] = static_cast<std::byte>(zigzag % 256);
    bytes[levels.size() + i] = static_cast<std::byte>(zigzag / 256);
  }
  return pack(bytes);
}

}  // namespace wigner::report
