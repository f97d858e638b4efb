#include "app/config/document.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "app/config/toml_reader.hpp"
#include "core/expression/lexer.hpp"
#include "core/text.hpp"

namespace wigner::config {
namespace {

std::string_view last_part(std::string_view key) { return key.substr(key.rfind('.') + 1); }

std::string_view parent_of(std::string_view key) {
  const std::size_t dot = key.rfind('.');
  return key.substr(0, dot == std::string_view::npos ? 0 : dot);
}

/// The names that may stand directly inside a table; none if `table` is not one.
std::vector<std::string> names_inside(std::string_view table) {
  std::vector<std::string> names;
  for (const Key& key : all_keys()) {
    if (!table.empty() && (!lies_within(key.path, table) || key.path == table)) continue;
    const std::string rest = key.path.substr(table.empty() ? 0 : table.size() + 1);
    const std::string name = rest.substr(0, rest.find('.'));
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return names;
}

/// Finds the first part of the key that is wrong, and the nearest right one.
std::string remedy_for_unknown(std::string_view key) {
  std::string_view table = parent_of(key);
  while (names_inside(table).empty()) table = parent_of(table);
  const std::string_view rest = key.substr(table.empty() ? 0 : table.size() + 1);
  const std::string_view name = rest.substr(0, rest.find('.'));
  const std::string prefix = table.empty() ? "" : fmt::format("{}.", table);
  if (const Key* const known = find_key(prefix + std::string(name))) {
    return fmt::format("{} is not a table, and takes {}", known->path, expectation(*known));
  }

  std::set<std::string> same_name_elsewhere;
  for (const Key& known : all_keys()) {
    for (std::string_view path = known.path; !path.empty(); path = parent_of(path)) {
      if (path.ends_with(fmt::format(".{}", rest))) same_name_elsewhere.emplace(path);
    }
  }
  const bool may_be_a_parameter = rest == name && (table.empty() || table == "hamiltonian");
  const std::string_view or_parameter =
      may_be_a_parameter ? " Names of your own go under [parameters]." : "";
  if (same_name_elsewhere.size() == 1) {
    return fmt::format("did you mean {}?{}", *same_name_elsewhere.begin(), or_parameter);
  }
  if (const auto near = nearest_word(name, names_inside(table))) {
    return fmt::format("did you mean {}{}?", prefix, *near);
  }
  return fmt::format("{} takes {}.{}", table.empty() ? "a config" : table,
                     format_list(names_inside(table), "and"), or_parameter);
}

bool fits(const Key& key, const Scalar& item) {
  const auto* const integer = std::get_if<std::int64_t>(&item);
  const auto* const real = std::get_if<double>(&item);
  const auto* const text = std::get_if<std::string>(&item);
  switch (key.kind) {
    case Kind::real:
    case Kind::real_pair:
    case Kind::expression:
      return integer != nullptr || text != nullptr || (real != nullptr && std::isfinite(*real));
    case Kind::integer:
    case Kind::integer_pair:
      return integer != nullptr && key.least <= *integer && *integer <= key.most;
    case Kind::boolean: return std::holds_alternative<bool>(item);
    case Kind::choice: return text != nullptr && std::ranges::count(key.choices, *text) > 0;
    case Kind::path:
      return text != nullptr && !text->empty() && text->find('\0') == std::string_view::npos;
  }
  return false;
}

bool is_empty_table(const Setting& setting) { return to_text(setting.value) == empty_table; }

void check(const Setting& setting) {
  const auto& [key, value, origin] = setting;
  if (const auto refusal = refusal_as_planned(setting)) throw KeyError(key, *refusal);

  const Key* const known = find_key(key);
  if (known == nullptr) {
    const std::vector<std::string> inside = names_inside(key);
    if (inside.empty()) throw KeyError(key, "unknown key; " + remedy_for_unknown(key));
    if (is_empty_table(setting)) return;
    throw KeyError(key, fmt::format("expected a table, as in {{ {} = ... }}, not {}",
                                    inside[0] == "*" ? "name" : inside[0], to_text(value)));
  }
  if (known->path.ends_with('*') && !is_identifier(key.substr(known->path.size() - 1))) {
    throw KeyError(key, "this is not a name; use plain letters, digits and _, with no digit first");
  }
  const bool may_be_pair = known->kind == Kind::real_pair || known->kind == Kind::integer_pair;
  if ((value.is_array && (!may_be_pair || value.items.size() != 2)) ||
      !std::ranges::all_of(value.items, [&](const Scalar& item) { return fits(*known, item); })) {
    throw wrong_value(key, to_text(value));
  }
}

}  // namespace

KeyError wrong_value(const std::string& key, std::string_view found) {
  constexpr std::size_t longest_quote = 200;
  return {key, fmt::format("expected {}, not {}", expectation(*find_key(key)),
                           found.substr(0, longest_quote))};
}

Document::Document(std::string file_name, std::vector<Setting> settings)
    : file_name_(std::move(file_name)), settings_(std::move(settings)) {
  try {
    std::ranges::for_each(settings_, check);
  } catch (const KeyError& error) {
    throw locate(error);
  }
  std::erase_if(settings_, is_empty_table);
  for (std::size_t i = 0; i < settings_.size(); ++i) position_of_[settings_[i].key] = i;
}

const Setting* Document::find(const std::string& key) const {
  const auto found = position_of_.find(key);
  return found == position_of_.end() ? nullptr : &settings_[found->second];
}

bool Document::has(std::string_view key) const { return !keys_in(key).empty(); }

std::vector<std::string> Document::keys_in(std::string_view table) const {
  std::vector<std::string> keys;
  for (const Setting& setting : settings_) {
    if (lies_within(setting.key, table)) keys.push_back(setting.key);
  }
  return keys;
}

const Value& Document::take(const std::string& key) {
  if (const auto found = taken_.find(key); found != taken_.end()) return found->second;
  if (const Setting* const given = find(key)) return taken_[key] = given->value;
  const Key& known = *find_key(key);
  if (known.fallback) return taken_[key] = *known.fallback;
  throw KeyError(
      key, fmt::format("this key is missing; give {}: {}", known.meaning, expectation(known)));
}

void Document::suggest(const std::string& key, Value value) {
  if (find(key) == nullptr) taken_[key] = std::move(value);
}

void Document::require_all_taken(std::string_view table, const std::string& message) const {
  for (const std::string& key : keys_in(table)) {
    if (!taken_.contains(key)) throw KeyError(key, message);
  }
}

std::string Document::resolved_text() const {
  std::vector<std::string> keys;
  for (const Key& known : all_keys()) {
    if (known.path.ends_with('*')) {
      std::ranges::copy(keys_in(parent_of(known.path)), std::back_inserter(keys));
    } else if (taken_.contains(known.path) && known.path != "output.directory") {
      keys.push_back(known.path);
    }
  }

  // A key has two parts, or three, of which the last two make a table in braces.
  std::string text;
  std::string_view section;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const std::string_view key = keys[i];
    const std::string_view table = parent_of(key);
    if (!lies_within(key, section) || section.empty()) {
      section = key.substr(0, key.find('.'));
      text += fmt::format("{}[{}]\n", text.empty() ? "" : "\n", section);
    }
    const bool braced = table != section;
    const bool opens = i == 0 || parent_of(keys[i - 1]) != table;
    const bool closes = i + 1 == keys.size() || parent_of(keys[i + 1]) != table;
    if (braced && opens) text += fmt::format("{} = {{ ", last_part(table));
    text += fmt::format("{} = {}", last_part(key), to_text(taken_.at(keys[i])));
    if (braced) text += closes ? " }" : ", ";
    if (!braced || closes) text += '\n';
  }
  return text;
}

InputError Document::locate(const KeyError& error) const {
  const auto at = [&](const std::string& place) {
    return InputError{fmt::format("{}: {}: {}", place, error.key(), error.what())};
  };
  // A key that was left out is placed at the nearest table that is there.
  for (std::string_view key = error.key(); !key.empty(); key = parent_of(key)) {
    for (const Setting& setting : settings_) {
      if (!lies_within(setting.key, key)) continue;
      if (setting.origin == command_line_origin && setting.key != error.key()) continue;
      return at(setting.origin);
    }
  }
  return at(file_name_);
}

}  // namespace wigner::config
