#include "input/document.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/expression/parser.hpp"
#include "input/toml_reader.hpp"
#include "support/text.hpp"

namespace wigner::config {
namespace {

constexpr std::size_t most_listed_tables = 1000;

bool is_a_text(const Scalar& item) {
  const auto* const text = std::get_if<std::string>(&item);
  return text != nullptr && !text->empty() && text->find('\0') == std::string_view::npos;
}

std::string_view last_part(std::string_view key) { return key.substr(key.rfind('.') + 1); }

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
  // Many tables could have a key of such a name, so one that has it is no likely guess.
  constexpr std::array general_words{"start", "end", "step", "path", "type", "mode", "directory"};
  const bool is_general = !table.empty() && std::ranges::count(general_words, rest) > 0;
  if (same_name_elsewhere.size() == 1 && !is_general) {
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
    case Kind::reals:
    case Kind::matrix:
    case Kind::expression:
      return integer != nullptr || text != nullptr || (real != nullptr && std::isfinite(*real));
    case Kind::integer:
    case Kind::integer_pair:
    case Kind::integer_choice:
      return text != nullptr || (integer != nullptr && key.admits(*integer));
    case Kind::boolean: return std::holds_alternative<bool>(item);
    case Kind::choice: return text != nullptr && std::ranges::count(key.choices, *text) > 0;
    case Kind::path:
    case Kind::name:
    case Kind::names: return is_a_text(item);
    case Kind::columns: return integer != nullptr || is_a_text(item);
    case Kind::swept: break;
  }
  return false;
}

bool has_the_shape(const Key& key, const Value& value) {
  const std::size_t count = value.items.size();
  if ((value.rows > 0) != (key.kind == Kind::matrix)) return false;
  switch (key.kind) {
    case Kind::matrix: return true;
    case Kind::reals: return count > 0;
    case Kind::names: return count == 1 || count == 2;
    case Kind::columns: return count == 2;
    default: return !value.is_array || (key.may_be_pair() && count == 2);
  }
}

void check(const Setting& setting) {
  const auto& [key, value, origin] = setting;
  const Key* const known = find_key(key);
  if (known == nullptr) {
    const std::vector<std::string> inside = names_inside(general_form(key));
    if (inside.empty()) throw unknown_key(key);
    if (is_empty_table(setting)) return;
    throw KeyError(key, fmt::format("expected a table, as in {{ {} = ... }}, not {}",
                                    inside[0] == "*" ? "name" : inside[0], to_text(value)));
  }
  if (const auto name = own_name_in(key); name && !is_identifier(*name)) {
    throw KeyError(key, "this is not a name; use plain letters, digits and _, with no digit first");
  }
  if (!has_the_shape(*known, value) ||
      !std::ranges::all_of(value.items, [&](const Scalar& item) { return fits(*known, item); })) {
    throw wrong_value(key, to_text(value));
  }
}

/// Empty if they have no numbers.
std::vector<std::string> numbered_tables(std::string_view list,
                                         const std::vector<Setting>& settings) {
  std::set<std::string_view> given;
  for (const Setting& setting : settings) {
    if (lies_within(setting.key, list)) given.insert(numbered_table_of(setting.key));
  }
  given.erase("");
  const bool is_a_mixture = list == "initial";
  if (given.size() > most_listed_tables) {
    throw KeyError(std::string(list),
                   fmt::format("this {} has {} {}, more than the limit of {}",
                               is_a_mixture ? "mixture" : "list", given.size(),
                               is_a_mixture ? "states" : "tables", most_listed_tables));
  }
  std::vector<std::string> tables;
  tables.reserve(given.size());
  while (tables.size() < given.size()) tables.push_back(fmt::format("{}.{}", list, tables.size()));
  for (const Setting& setting : settings) {
    if (tables.empty() || !lies_within(setting.key, list) ||
        std::ranges::count(tables, numbered_table_of(setting.key)) > 0)
      continue;
    throw KeyError(setting.key,
                   fmt::format("{0} are the tables [[{1}]], numbered from 0 without a gap, as in "
                               "{1}.0.{2}; a single [{1}] has no number",
                               is_a_mixture ? "the states of a mixture" : "these", list,
                               names_inside(list).front()));
  }
  return tables;
}

/// A key that lies deeper than in the section itself stands in a table in braces.
std::string text_of_table(std::string_view section,
                          const std::vector<std::pair<std::string, Value>>& entries) {
  std::string text;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const auto& [key, value] = entries[i];
    const std::string_view table = parent_of(key);
    const bool braced = table != section;
    const bool opens = i == 0 || parent_of(entries[i - 1].first) != table;
    const bool closes = i + 1 == entries.size() || parent_of(entries[i + 1].first) != table;
    if (braced && opens) text += fmt::format("{} = {{ ", table.substr(section.size() + 1));
    text += fmt::format("{} = {}", last_part(key), to_text(value));
    if (braced) text += closes ? " }" : ", ";
    if (!braced || closes) text += '\n';
  }
  return text;
}

}  // namespace

KeyError unknown_key(const std::string& key) {
  return {key, "unknown key; " + remedy_for_unknown(general_form(key))};
}

KeyError wrong_value(const std::string& key, std::string_view found) {
  constexpr std::size_t longest_quote = 200;
  return {key, fmt::format("expected {}, not {}", expectation(*find_key(key)),
                           found.substr(0, longest_quote))};
}

Document::Document(std::string file_name, std::vector<Setting> settings)
    : file_name_(std::move(file_name)), settings_(std::move(settings)) {
  try {
    std::ranges::for_each(settings_, check);
    for (const std::string_view list : listed_tables)
      numbered_[list] = numbered_tables(list, settings_);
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

bool Document::has(const std::string& key) const {
  const auto inside = position_of_.lower_bound(key + '.');
  return position_of_.contains(key) ||
         (inside != position_of_.end() && lies_within(inside->first, key));
}

std::vector<std::string> Document::keys_in(std::string_view table) const {
  std::vector<std::string> keys;
  for (const Setting& setting : settings_) {
    if (lies_within(setting.key, table)) keys.push_back(setting.key);
  }
  return keys;
}

std::vector<std::string> Document::tables_in(std::string_view table) const {
  std::vector<std::string> tables;
  if (std::ranges::count(listed_tables, table) > 0) {
    tables = numbered_.at(table);
    if (tables.empty() && (table == "initial" || has(std::string(table))))
      tables.emplace_back(table);
    return tables;
  }
  for (const std::string& key : keys_in(table)) {
    if (std::ranges::count(tables, parent_of(key)) == 0) tables.emplace_back(parent_of(key));
  }
  return tables;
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

void Document::restate(const std::string& key, Value value) { taken_[key] = std::move(value); }

void Document::require_all_taken(std::string_view table, const std::string& message) const {
  for (const std::string& key : keys_in(table)) {
    if (!taken_.contains(key)) throw KeyError(key, message);
  }
}

std::vector<std::pair<std::string, Value>> Document::taken_in(const std::string& section) const {
  const std::string plain_section = general_form(section);
  std::vector<std::pair<std::string, Value>> entries;
  const auto first = taken_.lower_bound(section);
  if (first == taken_.end() || !first->first.starts_with(section)) return entries;
  const auto add = [&](const std::string& key) {
    if (taken_.contains(key)) entries.emplace_back(key, taken_.at(key));
  };
  for (const Key& known : all_keys()) {
    if (known.path.front() != plain_section.front() || !lies_within(known.path, plain_section) ||
        known.path == "output.directory")
      continue;
    const auto is_another_list = [&](std::string_view list) {
      return list != plain_section && lies_within(known.path, list);
    };
    if (std::ranges::any_of(listed_tables, is_another_list)) continue;
    const std::string path = section + known.path.substr(plain_section.size());
    const std::string_view table = parent_of(path);
    if (path.ends_with('*')) {
      std::ranges::for_each(keys_in(table), add);
    } else if (!table.ends_with('*')) {
      add(path);
    } else if (last_part(path) == names_inside(table).front()) {
      for (const std::string& own : tables_in(parent_of(table)))
        std::ranges::for_each(keys_in(own), add);
    }
  }
  return entries;
}

std::string Document::resolved_text() const {
  std::string text;
  const auto add = [&](const std::string& section) {
    const std::string body = text_of_table(section, taken_in(section));
    const bool is_listed = !numbered_table_of(section).empty();
    const std::string heading = is_listed ? fmt::format("[{}]", parent_of(section)) : section;
    if (!body.empty()) text += fmt::format("{}[{}]\n{}", text.empty() ? "" : "\n", heading, body);
  };
  static const std::vector<std::string> names = names_inside("");
  for (const std::string& name : names) {
    if (std::ranges::count(listed_tables, name) == 0) add(name);
    for (const std::string_view list : listed_tables) {
      if (lies_within(list, name)) std::ranges::for_each(tables_in(list), add);
    }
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
