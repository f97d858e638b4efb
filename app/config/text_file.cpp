#include "app/config/text_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <fstream>

#include "core/errors.hpp"

namespace wigner::config {
namespace {

constexpr std::size_t largest_config = std::size_t{1} << 20U;

[[noreturn]] void refuse(const std::filesystem::path& path, std::string_view cause) {
  throw InputError(fmt::format("{}: {}", path.string(), cause));
}

}  // namespace

std::size_t find_invalid_utf8(std::string_view text) {
  // The leading ones of a byte: 0 for ASCII, 1 within a character, else the character's length.
  const auto leading_ones = [&](std::size_t i) -> std::size_t {
    return i < text.size() ? std::countl_one(static_cast<unsigned char>(text[i])) : 0;
  };
  for (std::size_t i = 0; i < text.size();) {
    const std::size_t length = leading_ones(i);
    if (length == 1 || length > 4) return i;
    for (std::size_t next = 1; next < length; ++next) {
      if (leading_ones(i + next) != 1) return i;
    }
    i += std::max<std::size_t>(1, length);
  }
  return std::string_view::npos;
}

std::string read_text_file(const std::filesystem::path& path) {
  if (std::error_code unknown; std::filesystem::is_directory(path, unknown)) {
    refuse(path, "this is a directory; name the config file itself");
  }
  std::ifstream file(path, std::ios::binary);
  std::string text(largest_config + 1, '\0');
  if (file) file.read(text.data(), std::ssize(text));
  if (!file.is_open() || file.bad()) {
    refuse(path, fmt::format("cannot read the config: {}; check its path",
                             std::generic_category().message(errno)));
  }
  text.resize(file.gcount());
  return decode_text(std::move(text), path);
}

std::string decode_text(std::string text, const std::filesystem::path& path) {
  if (text.starts_with("\x89HDF")) refuse(path, "this is an HDF5 file; name a TOML config");
  if (text.size() > largest_config) refuse(path, "the config is larger than the limit of 1 MiB");
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff") ||
      text.find('\0') != std::string::npos) {
    refuse(path, "the config is in UTF-16, or is not text; save it as UTF-8");
  }
  if (const std::size_t bad = find_invalid_utf8(text); bad != std::string_view::npos) {
    throw InputError(fmt::format(
        "{}:{}: the config is not in UTF-8 (perhaps Latin-1 or Windows-1252); save it as UTF-8",
        path.string(), std::ranges::count(std::string_view(text).substr(0, bad), '\n') + 1));
  }
  if (text.starts_with("\ufeff")) text.erase(0, std::string_view("\ufeff").size());
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');  // Old Mac OS.
  return text;
}

}  // namespace wigner::config
