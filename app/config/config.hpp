#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "app/config/scope.hpp"
#include "core/description.hpp"

namespace wigner::config {

struct Config {
  Document document;  ///< For the line of a key, and the resolved text.
  Meanings meanings;
  Description description;
  std::vector<std::string> notes;
  std::vector<std::string> warnings;
};

/// A path as somebody typed it: a leading ~ is the home directory, and others start from `base`.
std::filesystem::path resolve_path(const std::string& typed, const std::filesystem::path& base);

/// Reads the text of the config at `path`, with overrides KEY=VALUE. Throws an InputError.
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
