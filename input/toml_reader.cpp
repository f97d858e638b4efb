#include "input/toml_reader.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <set>

#include "input/keys.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace wigner::config {
namespace {

constexpr std::ptrdiff_t deepest_key = 16;

constexpr std::string_view bare_key_characters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";

struct Leaf {
  toml::source_position position;
  std::string key;
  Value value;
};

Scalar scalar_of(const toml::node& node) {
  if (const auto* const value = node.as_boolean()) return value->get();
  if (const auto* const value = node.as_integer()) return value->get();
  if (const auto* const value = node.as_floating_point()) return value->get();
  if (const auto* const value = node.as_string()) return value->get();
  if (node.is_table()) return Unusable{table_in_array};
  return Unusable{node.is_array() ? "an array" : "a date or time"};
}

Value value_of(const std::string& key, const toml::node& node) {
  if (node.is_table()) return {Unusable{empty_table}};
  if (!node.is_array()) return {with_usual_spelling(key, scalar_of(node))};
  Value array;
  array.is_array = true;
  const toml::array& items = *node.as_array();
  const auto is_a_row = [&](const toml::node& row) {
    return row.is_array() && row.as_array()->size() == items.size();
  };
  if (items.empty() && std::ranges::count(listed_tables, key) > 0) return {Unusable{empty_table}};
  // NOLINTNEXTLINE(modernize-use-ranges): the iterators of TOML++ are not those of a range
  if (!items.empty() && std::all_of(items.begin(), items.end(), is_a_row)) {
    array.rows = items.size();
    for (const toml::node& row : items) {
      for (const toml::node& item : *row.as_array()) array.items.push_back(scalar_of(item));
    }
    return array;
  }
  for (const toml::node& item : items) {
    array.items.push_back(with_usual_spelling(key, scalar_of(item)));
  }
  return array;
}

/// initial.0.psi for initial[0].psi.
std::string dotted(std::string_view typed) {
  std::string key(typed);
  const std::size_t closing = key.find(']');
  for (const std::string_view table : listed_tables) {
    if (lower_case(key).starts_with(std::string(table) + '[') && closing != std::string::npos)
      key.erase(closing, 1)[table.size()] = '.';
  }
  return key;
}

/// A name that needs quotes keeps them, so "a.b" is not taken for b inside a.
std::string child_key(const std::string& parent, std::string_view name) {
  if (lies_within(parent, swept_table)) return with_usual_case(parent + "." + dotted(name));
  const bool bare =
      !name.empty() && name.find_first_not_of(bare_key_characters) == std::string_view::npos;
  return with_usual_case((parent.empty() ? "" : parent + ".") +
                         (bare ? std::string(name) : to_text({std::string(name)})));
}

/// TOML++ sorts keys by the alphabet. This restores the order of the text.
std::vector<Leaf> leaves_of(const toml::node& root, const std::string& root_key) {
  std::vector<Leaf> leaves;
  std::vector<std::pair<const toml::node*, std::string>> pending{{&root, root_key}};
  while (!pending.empty()) {
    const auto [node, key] = pending.back();
    pending.pop_back();
    if (const toml::table* const table = node->as_table(); table != nullptr && !table->empty()) {
      for (const auto& [name, child] : *table) pending.emplace_back(&child, child_key(key, name));
    } else if (std::ranges::count(listed_tables, key) > 0 && node->is_array_of_tables()) {
      std::size_t number = 0;
      for (const toml::node& state : *node->as_array()) {
        pending.emplace_back(&state, child_key(key, std::to_string(number++)));
      }
    } else if (!key.empty()) {
      leaves.push_back({node->source().begin, key, value_of(key, *node)});
    }
  }
  std::ranges::sort(leaves, [](const Leaf& a, const Leaf& b) { return a.position < b.position; });
  return leaves;
}

/// To TOML, keys that differ in their case alone are two.
void require_each_once(const std::vector<Setting>& settings) {
  std::set<std::string_view> seen;
  for (const Setting& setting : settings) {
    if (is_empty_table(setting) || seen.insert(setting.key).second) continue;
    throw InputError(fmt::format("{}: {}: this key is given twice, in two spellings; remove one",
                                 setting.origin, setting.key));
  }
}

/// TOML++ would recurse through a key of any depth, so this looks before it parses. A line of a
/// multi-line expression is no key, since a key has nothing but names and quotes between its dots.
void require_shallow_keys(std::string_view text, const std::string& file_name) {
  const std::string key_characters = std::string(bare_key_characters) + "\"' \t.";
  std::size_t number = 0;
  for (std::string_view line : lines_of(std::string(text))) {
    ++number;
    while (!line.empty()) {
      const std::size_t end = std::min(line.size(), line.find_first_not_of(key_characters));
      if (end == line.size() || line[end] == '#') break;
      if ((line[end] == '=' || line[end] == ']') &&
          std::ranges::count(line.substr(0, end), '.') >= deepest_key) {
        throw InputError(fmt::format("{}:{}: a key is nested deeper than the limit of {}",
                                     file_name, number, deepest_key));
      }
      line.remove_prefix(end + 1);
    }
  }
}

std::string_view remedy_for_a_repeat(std::string_view line) {
  const auto has = [&](std::string_view part) { return line.find(part) != std::string_view::npos; };
  if (has("events]") || has("jumps]"))
    return "head each of them with double brackets, as in [[events]]";
  return has("initial]") ? "head each state of a mixture with [[initial]]"
                         : "give each key and each [table] once";
}

/// What to write instead, for the slips that people make in TOML.
std::string_view remedy_for(std::string_view line, std::string_view complaint) {
  const auto has = [&](std::string_view part) { return line.find(part) != std::string_view::npos; };
  if (complaint.find("redefine") != std::string_view::npos) return remedy_for_a_repeat(line);
  if (has("\u201c") || has("\u201d") || has("\u2018") || has("\u2019")) {
    return "use straight quotes (\")";
  }
  if (has("\u2212") || has("\u2013")) return "use a plain minus (-) in a number";
  if (has("\u00a0")) return "replace the no-break space by a plain one";
  if (has("```")) return "remove the Markdown fence around the config";
  if (has("True") || has("False")) return "write true and false in lower case";
  if (has("{") && !has("}")) return "keep a table in braces on one line";

  // A character that is not there counts as a space.
  line = line.substr(0, line.find('#'));
  const auto digit = [&](std::size_t i) {
    return i < line.size() && std::isdigit(static_cast<unsigned char>(line[i])) != 0;
  };
  for (std::size_t i = 1; i < line.size() && !has("\""); ++i) {
    if (line[i] == ',' && digit(i - 1) && digit(i + 1) && !has("[")) {
      return "write decimals with a point, as in 0.01";
    }
    if (line[i] == '.' && digit(i - 1) != digit(i + 1)) {
      return "put a digit on both sides of a decimal point, as in 0.01 or 5.0";
    }
  }
  if (complaint.find("inline table") != std::string_view::npos) {
    return "put a comma between the entries in braces, and none after the last";
  }
  return "write key = value, with text and expressions in double quotes";
}

std::optional<toml::table> parse_assignment(std::string_view value) {
  const std::string text = fmt::format("value = {}", value);
  require_shallow_keys(text, command_line_origin);
  try {
    toml::table table = toml::parse(text);
    if (table.size() == 1) return table;
  } catch (const toml::parse_error&) {  // NOLINT(bugprone-empty-catch): it is a bare string
  }
  return std::nullopt;
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ')));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

}  // namespace

bool lies_within(std::string_view key, std::string_view table) {
  return key.starts_with(table) && (key.size() == table.size() || key[table.size()] == '.');
}

std::string_view without_table(std::string_view key, std::string_view table) {
  return key.size() > table.size() && lies_within(key, table) ? key.substr(table.size() + 1) : key;
}

std::vector<Setting> parse_settings(std::string_view text, const std::string& file_name) {
  require_shallow_keys(text, file_name);
  toml::table root;
  try {
    root = toml::parse(text);
  } catch (const toml::parse_error& error) {
    constexpr std::size_t longest_quote = 200;
    const std::vector<std::string> lines = lines_of(std::string(text) + '\n');
    const std::size_t number = std::clamp<std::size_t>(error.source().begin.line, 1, lines.size());
    const std::string line =
        lines[number - 1].substr(0, std::min(longest_quote, lines[number - 1].find('\r')));
    throw InputError(fmt::format("{}:{}: this is not valid TOML; {}\n    {}\n    (column {}: {})",
                                 file_name, number, remedy_for(line, error.description()), line,
                                 error.source().begin.column, error.description()));
  }
  std::vector<Setting> settings;
  for (Leaf& leaf : leaves_of(root, "")) {
    settings.push_back({std::move(leaf.key), std::move(leaf.value),
                        fmt::format("{}:{}", file_name, leaf.position.line)});
  }
  require_each_once(settings);
  return settings;
}

void apply_override(std::vector<Setting>& settings, std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  std::string key = dotted(trimmed(assignment.substr(0, equals)));
  if (key.size() > swept_table.size() && lies_within(lower_case(key), swept_table)) {
    std::erase_if(key, [](char c) { return c == '"' || c == '\''; });
    key = child_key(std::string(swept_table), key.substr(swept_table.size() + 1));
  }
  key = with_usual_case(key);
  if (equals == std::string_view::npos || key.empty()) {
    throw InputError(
        fmt::format("--set {}: expected KEY=VALUE, as in --set time.step=0.005", assignment));
  }
  const std::string_view text = trimmed(assignment.substr(equals + 1));
  std::vector<Setting> added;
  if (const std::optional<toml::table> table = parse_assignment(text)) {
    for (Leaf& leaf : leaves_of(table->at("value"), key)) {
      added.push_back({std::move(leaf.key), std::move(leaf.value), command_line_origin});
    }
  } else {
    added.push_back({key, with_usual_spelling(key, std::string(text)), command_line_origin});
  }
  require_each_once(added);
  replace_key(settings, key, added);
}

void replace_key(std::vector<Setting>& settings, std::string_view key,
                 const std::vector<Setting>& added) {
  const auto replaced = [&](const Setting& old) {
    return lies_within(old.key, key) || lies_within(key, old.key);
  };
  const auto place = std::ranges::find_if(settings, replaced) - settings.begin();
  std::erase_if(settings, replaced);
  settings.insert(settings.begin() + place, added.begin(), added.end());
}

}  // namespace wigner::config
