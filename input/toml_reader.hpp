#pragma once

// The only code that knows TOML++.

#include <string_view>

#include "input/value.hpp"

namespace wigner::config {

/// The names in this table are themselves keys, and mean the same quoted or dotted.
inline constexpr std::string_view swept_table = "sweep.values";

/// The settings of a config in the order of the file. Throws an InputError.
std::vector<Setting> parse_settings(std::string_view text, const std::string& file_name);

/// Applies KEY=VALUE, where VALUE is TOML or else a bare string. Throws an InputError.
void apply_override(std::vector<Setting>& settings, std::string_view assignment);

/// Puts settings in the place of all that concern this key.
void replace_key(std::vector<Setting>& settings, std::string_view key,
                 const std::vector<Setting>& added);

/// Whether `key` is `table`, or lies somewhere inside it.
bool lies_within(std::string_view key, std::string_view table);

/// The rest of a key that lies inside this table, and any other key as it is.
std::string_view without_table(std::string_view key, std::string_view table);

}  // namespace wigner::config
