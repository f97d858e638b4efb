#include "input/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "input/toml_reader.hpp"
#include "support/text.hpp"

namespace wigner::config {
namespace {

bool names_a_file(std::string_view key) {
  const std::string general = general_form(without_table(key, swept_table));
  return general == "initial.path" || general == "tables.*.path";
}

std::vector<Setting> with_full_paths(const Source& source) {
  std::vector<Setting> settings = settings_of(source.text, source.path, source.overrides);
  for (auto& [key, value, origin] : settings) {
    if (!names_a_file(key)) continue;
    for (Scalar& item : value.items) {
      auto* const path = std::get_if<std::string>(&item);
      if (path == nullptr || path->empty()) continue;
      *path = std::filesystem::absolute(resolve_path(*path, source.path.parent_path())).string();
    }
  }
  return settings;
}

SweepTable required_table(std::vector<Setting>& settings, const std::filesystem::path& path) {
  if (auto table = take_sweep_table(settings, path.string())) return *std::move(table);
  throw InputError(fmt::format(
      "{}: there is no [sweep]; add [sweep.values] with a line such as \"time.end\" = [1, 2], or "
      "use wigner_sim run",
      path.string()));
}

/// The table under whose heading a key stands.
std::string section_of(const std::string& key) {
  if (lies_within(key, swept_table)) return std::string(swept_table);
  const std::string_view numbered = numbered_table_of(key);
  return numbered.empty() ? key.substr(0, key.find('.')) : std::string(numbered);
}

std::string to_toml(const std::vector<Setting>& settings) {
  // In the order of the manual, and then of their numbers.
  const std::vector<std::string> tables = names_inside("");
  std::map<std::tuple<std::ptrdiff_t, std::size_t, std::string>, std::string> sections;
  for (const Setting& setting : settings) {
    if (is_empty_table(setting)) continue;
    const std::string section = section_of(setting.key);
    const auto rank =
        std::ranges::find(tables, section.substr(0, section.find('.'))) - tables.begin();
    sections[{rank, section.size(), section}] +=
        fmt::format("{} = {}\n", without_table(setting.key, section), to_text(setting.value));
  }
  std::string text;
  for (const auto& [place, body] : sections) {
    const auto& section = std::get<std::string>(place);
    text += fmt::format(
        "{}[{}]\n{}", text.empty() ? "" : "\n",
        numbered_table_of(section).empty() ? section : fmt::format("[{}]", parent_of(section)),
        body);
  }
  return text;
}

/// What makes the runs what they are, by key. Fewer keys are free than when one run is resumed
/// (resuming.cpp), since the runs that have finished must match those to come.
std::map<std::string, std::string> defining_values_of(const std::vector<Setting>& base,
                                                      const SweepTable& table) {
  constexpr std::array free{"compute.propagator", "compute.device",   "compute.threads",
                            "health.action",      "output.directory", "output.checkpoint_minutes"};
  std::map<std::string, std::string> defining{{"sweep.mode", table.is_zip ? "zip" : "product"}};
  for (const Setting& setting : base) {
    if (is_empty_table(setting) || std::ranges::count(free, setting.key) > 0) continue;
    const std::string text = canonical_text(setting.value);
    const Key* const known = find_key(setting.key);
    if (known != nullptr && known->fallback && canonical_text(*known->fallback) == text) continue;
    defining[setting.key] = text;
  }
  const auto is = [&](const char* key, const Value& value) {
    return defining.contains(key) && defining[key] == canonical_text(value);
  };
  if (is("accuracy.tolerance", {std::string("off")}) && is("time.order", {std::int64_t{2}}))
    defining.erase("time.order");
  for (const auto& [key, values, origin, numbers] : table.keys) {
    defining.erase(key);
    defining[std::string(swept_table)] += key + ' ';
    std::string& text = defining[fmt::format("{}.\"{}\"", swept_table, key)];
    for (const Scalar& value : values) text += canonical_text({value}) + ' ';
  }
  return defining;
}

}  // namespace

Sweep::Sweep(Source source)
    : source_(std::move(source)),
      given_(with_full_paths(source_)),
      base_(given_),
      table_(required_table(base_, source_.path)) {}

Config Sweep::config_of(Index run) const {
  std::vector<Setting> settings = base_;
  for (const Setting& setting : table_.settings_of(run)) {
    replace_key(settings, setting.key, {setting});
  }
  return read_config(std::move(settings), source_.path);
}

std::string Sweep::label(Index run) const {
  constexpr std::size_t longest_quote = 80;
  std::string values;
  for (const auto& [key, value, origin] : table_.settings_of(run)) {
    const std::string text = to_text(value);
    values += fmt::format("{}{} = {}", values.empty() ? "" : ", ", key,
                          text.size() > longest_quote ? "\"...\"" : text);
  }
  return fmt::format("run {} ({})", run, values);
}

std::string Sweep::summary() const {
  const bool gives_lengths = !table_.is_zip && table_.keys.size() > 1;
  std::vector<std::string> keys;
  keys.reserve(table_.keys.size());
  for (const auto& [key, values, origin, numbers] : table_.keys) {
    keys.push_back(gives_lengths ? fmt::format("{} ({})", key, values.size()) : key);
  }
  return fmt::format("{}, over {}", format_count(count(), "run"), format_list(keys, "and"));
}

void Sweep::require_overrides_used() const {
  for (const auto& [key, value, origin] : base_) {
    if (origin != command_line_origin || std::ranges::count(table_.keys, key, &SweptKey::key) == 0)
      continue;
    throw InputError(
        fmt::format("--set: {0}: this key is swept, so no run would have this value; write --set "
                    "'{1}.{0}=[{2}]'",
                    key, swept_table, to_text(value)));
  }
}

bool Sweep::has_base_value(const std::string& key) const {
  return std::ranges::count(base_, key, &Setting::key) > 0;
}

std::string Sweep::frozen_text() const {
  std::vector<Setting> settings = given_;
  replace_key(settings, "output.directory", {});
  // Its absence marks a config of format 1.
  const std::string key = "accuracy.tolerance";
  if (!has_base_value(key))
    settings.push_back({key, find_key(key)->fallback.value_or(Value{}), ""});
  return to_toml(settings);
}

std::optional<std::string> Sweep::difference_from(const Sweep& other) const {
  const auto own = defining_values_of(base_, table_);
  const auto others = defining_values_of(other.base_, other.table_);
  const auto [first, second] = std::ranges::mismatch(own, others);
  if (first == own.end())
    return second == others.end() ? std::nullopt : std::optional(second->first);
  return second == others.end() ? first->first : std::min(first->first, second->first);
}

}  // namespace wigner::config
