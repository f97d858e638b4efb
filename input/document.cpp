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

constexpr std::size_t most_states = 1000;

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
    case Kind::expression:
      return integer != nullptr || text != nullptr || (real != nullptr && std::isfinite(*real));
    case Kind::integer:
    case Kind::integer_pair:
    case Kind::integer_choice:
      return text != nullptr || (integer != nullptr && key.admits(*integer));
    case Kind::boolean: return std::holds_alternative<bool>(item);
    case Kind::choice: return text != nullptr && std::ranges::count(key.choices, *text) > 0;
    case Kind::path:
      return text != nullptr && !text->empty() && text->find('\0') == std::string_view::npos;
    case Kind::swept: break;
  }
  return false;
}

void check(const Setting& setting) {
  const auto& [key, value, origin] = setting;
  const Key* const known = find_key(key);
  if (known == nullptr) {
    const std::vector<std::string> inside = names_inside(without_state_number(key));
    if (inside.empty()) throw unknown_key(key);
    if (is_empty_table(setting)) return;
    throw KeyError(key, fmt::format("expected a table, as in {{ {} = ... }}, not {}",
                                    inside[0] == "*" ? "name" : inside[0], to_text(value)));
  }
  if (known->path.ends_with('*') && !is_identifier(key.substr(known->path.size() - 1))) {
    throw KeyError(key, "this is not a name; use plain letters, digits and _, with no digit first");
  }
  if ((value.is_array && (!known->may_be_pair() || value.items.size() != 2)) ||
      !std::ranges::all_of(value.items, [&](const Scalar& item) { return fits(*known, item); })) {
    throw wrong_value(key, to_text(value));
  }
}

std::vector<std::string> find_state_tables(const std::vector<Setting>& settings) {
  std::set<std::string_view> numbers;
  for (const Setting& setting : settings) numbers.insert(state_number_in(setting.key));
  numbers.erase("");
  if (numbers.empty()) return {"initial"};
  if (numbers.size() > most_states) {
    throw KeyError("initial", fmt::format("this mixture has {} states, more than the limit of {}",
                                          numbers.size(), most_states));
  }
  std::vector<std::string> tables;
  tables.reserve(numbers.size());
  while (tables.size() < numbers.size()) tables.push_back(fmt::format("initial.{}", tables.size()));

  for (const Setting& setting : settings) {
    if (!lies_within(setting.key, "initial")) continue;
    const std::string table = fmt::format("initial.{}", state_number_in(setting.key));
    if (std::ranges::count(tables, table) > 0) continue;
    throw KeyError(setting.key,
                   "the states of a mixture are the tables [[initial]], numbered from 0 without a "
                   "gap, as in initial.0.type; a single [initial] has no number");
  }
  return tables;
}

/// A key has two parts, or three, of which the last two make a table in braces.
std::string text_of_table(std::string_view section,
                          const std::vector<std::pair<std::string, Value>>& entries) {
  std::string text;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const auto& [key, value] = entries[i];
    const std::string_view table = parent_of(key);
    const bool braced = table != section;
    const bool opens = i == 0 || parent_of(entries[i - 1].first) != table;
    const bool closes = i + 1 == entries.size() || parent_of(entries[i + 1].first) != table;
    if (braced && opens) text += fmt::format("{} = {{ ", last_part(table));
    text += fmt::format("{} = {}", last_part(key), to_text(value));
    if (braced) text += closes ? " }" : ", ";
    if (!braced || closes) text += '\n';
  }
  return text;
}

}  // namespace

KeyError unknown_key(const std::string& key) {
  return {key, "unknown key; " + remedy_for_unknown(without_state_number(key))};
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
    state_tables_ = find_state_tables(settings_);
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
  const std::string plain_section = without_state_number(section);
  std::vector<std::pair<std::string, Value>> entries;
  for (const Key& known : all_keys()) {
    if (!lies_within(known.path, plain_section) || known.path == "output.directory") continue;
    const std::string path = section + known.path.substr(plain_section.size());
    for (const std::string& key :
         path.ends_with('*') ? keys_in(parent_of(path)) : std::vector{path}) {
      if (taken_.contains(key)) entries.emplace_back(key, taken_.at(key));
    }
  }
  return entries;
}

std::string Document::resolved_text() const {
  std::string text;
  for (const std::string& name : names_inside("")) {
    for (const std::string& section : name == "initial" ? state_tables_ : std::vector{name}) {
      const std::string body = text_of_table(section, taken_in(section));
      if (body.empty()) continue;
      const std::string heading = section == name ? name : fmt::format("[{}]", name);
      text += fmt::format("{}[{}]\n{}", text.empty() ? "" : "\n", heading, body);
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
