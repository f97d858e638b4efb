#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "app/config/scope.hpp"
#include "app/config/sweep_table.hpp"
#include "core/description.hpp"

namespace wigner::config {

struct Config {
  Document document;  ///< For the line of a key, and the resolved text.
  Meanings meanings;
  std::set<std::string> used_names;  ///< In any of its expressions.
  Description description;           ///< With the base values, if there is a sweep.
  std::optional<SweepTable> sweep;
  std::vector<std::string> notes;   ///< For a run that starts afresh.
  std::vector<std::string> unused;  ///< Notes of the settings that have no effect.
  std::vector<std::string> warnings;
};

/// A path as somebody typed it: a leading ~ is the home directory, and others start from `base`.
std::filesystem::path resolve_path(const std::string& typed, const std::filesystem::path& base);

/// The settings in the text of the config at `path`, with overrides KEY=VALUE. These three throw an
/// InputError.
std::vector<Setting> settings_of(std::string_view text, const std::filesystem::path& path,
                                 std::span<const std::string> overrides);

Config read_config(std::vector<Setting> settings, const std::filesystem::path& path);

/// Both of those.
Config parse_config(std::string_view text, const std::filesystem::path& path,
                    std::span<const std::string> overrides = {});

/// Runs `work`, and gives any KeyError of it the file and the line.
auto locating_errors(const Config& config, auto work) {
  try {
    return work();
  } catch (const KeyError& error) {
    throw config.document.locate(error);
  }
}

}  // namespace wigner::config
