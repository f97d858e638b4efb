#pragma once

#include "input/scope.hpp"
#include "input/sweep_table.hpp"
#include "physics/description.hpp"

namespace wigner::config {

struct Config {
  explicit Config(Document given) : document(std::move(given)) {}

  Document document;  ///< For the line of a key, and the resolved text.
  Meanings meanings;
  std::set<std::string> used_names;  ///< In any of its expressions.
  Description description;           ///< With the base values, if there is a sweep.
  std::optional<SweepTable> sweep;
  std::map<std::string, double> parameters;  ///< Those that are numbers, by their keys.
  std::filesystem::path directory;
  std::filesystem::path stored_tables;       ///< As its Source has it.
  std::optional<double> checkpoint_minutes;  ///< Empty for a run that takes none, not even to stop.
  std::vector<std::string> notes;            ///< For a run that starts afresh.
  std::vector<std::string> unused;           ///< Notes of the settings that have no effect.
  std::vector<std::string> warnings;
};

/// A path as somebody typed it: a leading ~ is the home directory, and others start from `base`.
std::filesystem::path resolve_path(const std::string& typed, const std::filesystem::path& base);

/// Of the text of the config at `path`, with overrides KEY=VALUE. These throw an InputError.
std::vector<Setting> settings_of(std::string_view text, const std::filesystem::path& path,
                                 std::span<const std::string> overrides);

Config read_config(std::vector<Setting> settings, const std::filesystem::path& path,
                   const std::filesystem::path& stored_tables = {});

/// Both of those.
Config parse_config(std::string_view text, const std::filesystem::path& path,
                    std::span<const std::string> overrides = {});

/// Gives the config this description, and its resolved text the grid and the steps of that.
void write_out_choices(Config& config, const Description& chosen);

/// All that it takes to read a config again, in another process too.
struct Source {
  std::filesystem::path path;
  std::string text;
  std::vector<std::string> overrides;
  /// If not empty, this file stands in for those of its tables.
  std::filesystem::path stored_tables{};  // NOLINT(readability-redundant-member-init): mostly none

  static Source from_file(const std::filesystem::path& file, std::vector<std::string> changes = {});
  /// Of a config that results hold. One of format 1 has no tolerance, and stands for "off".
  static Source stored(const std::filesystem::path& file, const std::string& text);
  [[nodiscard]] Config parse() const {
    return read_config(settings_of(text, path, overrides), path, stored_tables);
  }
};

inline Config parse_stored_config(const std::string& text, const std::filesystem::path& path) {
  return Source::stored(path, text).parse();
}

/// Runs `work`, and gives any KeyError of it the file and the line.
auto locating_errors(const Config& config, auto work) {
  try {
    return work();
  } catch (const KeyError& error) {
    throw config.document.locate(error);
  }
}

/// Adds to the config a note or a warning for each of its settings that has no effect.
void report_unused(const std::vector<Setting>& settings, Config& config);

/// The UTF-8 text of a config, without a byte order mark. Throws an InputError.
std::string read_text_file(const std::filesystem::path& path);

/// The same, from the bytes of that file.
std::string decode_text(std::string text, const std::filesystem::path& path);

/// The offset of the first byte that is not part of valid UTF-8, or npos.
std::size_t find_invalid_utf8(std::string_view text);

// The readers of the tables that hold the physics. Every fault is a KeyError.
Grid read_grid(Document& document, Scope& scope, LeftOut& left_out);
/// Gives the momentum of each ring its discrete values.
void find_rings(Config& config);
Hamiltonian read_hamiltonian(Document& document, Scope& scope, const Grid& grid);
Environment read_environment(Document& document, Scope& scope, const Grid& grid,
                             const Hamiltonian& hamiltonian);

std::optional<MeanField> read_mean_field(Document& document, Scope& scope);
std::vector<Event> read_events(Document& document, Scope& scope);
std::vector<Correlation> read_correlations(Document& document, Scope& scope);

/// The Hamiltonian is that of the start. `folder` is that of the config, from which a path starts.
std::vector<Component> read_initial(Document& document, Scope& scope, const Grid& grid,
                                    const Hamiltonian& hamiltonian,
                                    const std::filesystem::path& folder);

}  // namespace wigner::config
