#pragma once

// What the directories of a run and of a sweep have in common.

#include <filesystem>
#include <optional>
#include <string_view>

namespace wigner {

inline constexpr std::string_view config_name = "config.toml";
inline constexpr std::string_view observables_name = "observables.h5";
inline constexpr std::string_view projections_name = "projections.h5";
inline constexpr std::string_view sweep_name = "sweep.h5";
inline constexpr std::string_view report_name = "report.html";

/// A report starts with this.
inline constexpr std::string_view report_heading =
    "<!DOCTYPE html><!-- A report of wigner_sim, which replaces this file. -->";

/// Throws an InputError.
[[noreturn]] void refuse_directory(const std::filesystem::path& directory, std::string_view cause);

/// Refuses a directory that cannot be written or created.
void require_writable(const std::filesystem::path& directory);

/// Whether the file is there, and starts with this.
bool starts_with(const std::filesystem::path& file, std::string_view heading);

bool holds_foreign_report(const std::filesystem::path& directory);

/// The first line of a config or a report says who wrote it. This refuses a directory with any
/// other, or with the results of the other `kind`, which is "run" or "sweep".
void require_own_files(const std::filesystem::path& directory, std::string_view kind);

/// Empty if the disk does not say.
std::optional<double> free_disk_bytes(const std::filesystem::path& directory);

}  // namespace wigner
