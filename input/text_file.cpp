#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <locale>

#include "input/config.hpp"

namespace wigner::config {
namespace {

constexpr std::size_t largest_config = std::size_t{1} << 20U;

[[noreturn]] void refuse(const std::filesystem::path& path, std::string_view cause) {
  throw InputError(fmt::format("{}: {}", path.string(), cause));
}

}  // namespace

std::size_t find_invalid_utf8(std::string_view text) {
  using Utf8 = std::codecvt<char32_t, char8_t, std::mbstate_t>;
  std::mbstate_t state{};
  const auto* const bytes = reinterpret_cast<const char8_t*>(text.data());
  const int valid = std::use_facet<Utf8>(std::locale::classic())
                        .length(state, bytes, bytes + text.size(), text.size());
  return valid == std::ssize(text) ? std::string_view::npos : valid;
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

Source Source::from_file(const std::filesystem::path& file, std::vector<std::string> changes) {
  return {file, read_text_file(file), std::move(changes)};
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
  return text;
}

}  // namespace wigner::config
