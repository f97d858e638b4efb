#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace wigner::config {

/// The UTF-8 text of a config, without a byte order mark. Throws an InputError that names the
/// cause.
std::string read_text_file(const std::filesystem::path& path);

/// The same, from the bytes of that file.
std::string decode_text(std::string text, const std::filesystem::path& path);

/// The offset of the first byte that is not part of valid UTF-8, or npos.
std::size_t find_invalid_utf8(std::string_view text);

}  // namespace wigner::config
