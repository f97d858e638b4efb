#pragma once

#include <map>

#include "input/keys.hpp"
#include "support/errors.hpp"

namespace wigner::config {

/// The settings of a config, every one of a known key and of the right type.
/// It remembers which values were taken, so that none is ignored, and can write them out again.
class Document {
 public:
  /// Throws an InputError.
  Document(std::string file_name, std::vector<Setting> settings);

  /// Whether the config gives this key, or any inside this table.
  [[nodiscard]] bool has(const std::string& key) const;

  [[nodiscard]] const std::vector<Setting>& settings() const { return settings_; }

  /// Those of a listed table, such as "events.0" and "events.1", or "events" if it has no number;
  /// or those with names of their own, such as "tables.bond". There is always an initial state.
  [[nodiscard]] std::vector<std::string> tables_in(std::string_view table) const;

  /// The keys given inside a table of free names, in the order of the file.
  [[nodiscard]] std::vector<std::string> keys_in(std::string_view table) const;

  /// The value given, or else the key's default. Throws a KeyError if there is neither.
  const Value& take(const std::string& key);

  /// The same, for a key that holds one integer, boolean or text.
  template <class T>
  const T& take_one(const std::string& key) {
    return std::get<T>(take(key).items.front());
  }

  /// Gives a key that was left out a default that depends on other keys.
  void suggest(const std::string& key, Value value);

  /// Has the resolved text give this value, whatever was taken.
  void restate(const std::string& key, Value value);

  /// Throws a KeyError for the first key given inside this table that was never taken.
  void require_all_taken(std::string_view table, const std::string& message) const;

  [[nodiscard]] const std::map<std::string, Value>& taken() const { return taken_; }

  /// All that was taken, as TOML, but for the output directory.
  [[nodiscard]] std::string resolved_text() const;

  /// The error with the file and the line of its key.
  [[nodiscard]] InputError locate(const KeyError& error) const;

 private:
  [[nodiscard]] const Setting* find(const std::string& key) const;
  [[nodiscard]] std::vector<std::pair<std::string, Value>> taken_in(
      const std::string& section) const;

  std::string file_name_;
  std::vector<Setting> settings_;
  std::map<std::string_view, std::vector<std::string>> numbered_;  ///< Empty ones too.
  std::map<std::string, std::size_t> position_of_;
  std::map<std::string, Value> taken_;
};

/// With the nearest key that there is.
KeyError unknown_key(const std::string& key);

/// "expected ..., not ...", for a key of the table.
KeyError wrong_value(const std::string& key, std::string_view found);

}  // namespace wigner::config
