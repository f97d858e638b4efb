#pragma once

// What the directories of a run and of a sweep have in common.

#include <filesystem>
#include <optional>
#include <string_view>

namespace wigner {

inline constexpr std::string_view config_name = "config.toml";

/// Throws an InputError.
[[noreturn]] void refuse_directory(const std::filesystem::path& directory, std::string_view cause);

/// Refuses a directory that cannot be written or created.
void require_writable(const std::filesystem::path& directory);

/// The first line of a config says who wrote it. This refuses a directory with any other.
void require_own_config(const std::filesystem::path& directory, std::string_view heading);

/// Empty if the disk does not say.
std::optional<double> free_disk_bytes(const std::filesystem::path& directory);

}  // namespace wigner
