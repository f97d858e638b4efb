#include "input/keys.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "input/toml_reader.hpp"
#include "support/text.hpp"

namespace wigner::config {
namespace {

std::string_view part_after(std::string_view table, std::string_view key) {
  if (key == table || !lies_within(key, table)) return {};
  key.remove_prefix(table.size() + 1);
  return key.substr(0, key.find('.'));
}

}  // namespace

std::string Key::description() const {
  return fmt::format("{}{}.{}{}", static_cast<char>(std::toupper(meaning.front())),
                     meaning.substr(1), details.empty() ? "" : " ", details);
}

bool Key::admits(std::int64_t number) const {
  if (kind == Kind::integer_choice) return std::ranges::count(choices, std::to_string(number)) > 0;
  return least <= number && number <= most;
}

std::string_view numbered_table_of(std::string_view key) {
  for (const std::string_view table : listed_tables) {
    const std::string_view part = part_after(table, key);
    if (!part.empty() && part.find_first_not_of("0123456789") == std::string_view::npos)
      return key.substr(0, table.size() + 1 + part.size());
  }
  return {};
}

std::string general_form(std::string_view key) {
  std::string general(key);
  const std::string_view numbered = numbered_table_of(key);
  general.replace(0, numbered.size(), parent_of(numbered));
  for (const std::string_view table : named_tables) {
    const std::string_view name = part_after(table, key);
    if (!name.empty()) general.replace(table.size() + 1, name.size(), 1, '*');
  }
  return general;
}

std::optional<std::string_view> own_name_in(std::string_view key) {
  for (const Key& known : all_keys()) {
    if (known.path.find('*') == std::string::npos) continue;
    const std::string_view table = std::string_view(known.path).substr(0, known.path.find(".*"));
    if (key == table || !lies_within(key, table)) continue;
    return known.path.ends_with('*') ? key.substr(table.size() + 1) : part_after(table, key);
  }
  return std::nullopt;
}

std::string with_usual_case(std::string_view key) {
  std::string usual = lower_case(key);
  const std::size_t begin = usual.size() - without_table(usual, swept_table).size();
  if (const auto own = own_name_in(std::string_view(usual).substr(begin))) {
    const auto name = static_cast<std::size_t>(own->data() - usual.data());
    key.substr(name, key.find('.', name) - name).copy(usual.data() + name, key.size());
  }
  return usual;
}

Scalar with_usual_spelling(std::string_view key, const Scalar& item) {
  const Key* const known = find_key(without_table(key, swept_table));
  if (known == nullptr) return item;
  if (const auto* const text = std::get_if<std::string>(&item)) {
    std::string lower = lower_case(*text);
    if (std::ranges::count(known->choices, lower) > 0) return lower;
    if (known->kind == Kind::boolean && (lower == "true" || lower == "false"))
      return lower == "true";
  }
  const auto whole = whole_number(number_in(item).value_or(NAN));
  return known->takes_integers() && whole ? *whole : item;
}

const Key* find_key(std::string_view given) {
  const std::string key = general_form(given);
  const auto found = std::ranges::find_if(all_keys(), [&](const Key& known) {
    if (!known.path.ends_with('*')) return known.path == key;
    return key.starts_with(std::string_view(known.path).substr(0, known.path.size() - 1));
  });
  return found == all_keys().end() ? nullptr : &*found;
}

std::string expectation(const Key& key) {
  const std::string_view or_pair = key.may_be_pair() ? ", or a pair [for x, for y]" : "";
  switch (key.kind) {
    case Kind::real:
    case Kind::real_pair: {
      constexpr std::array numbers{"a finite number", "a positive number", "a number of 0 or more"};
      return fmt::format("{} (or an expression of the parameters{}, in quotes){}{}",
                         numbers[static_cast<std::size_t>(key.sign)], key.may_vary ? " and t" : "",
                         or_pair,
                         key.choices.empty() ? "" : ", or " + to_text({key.choices.front()}));
    }
    case Kind::integer:
    case Kind::integer_pair:
      return fmt::format("an integer from {} to {}{}", key.least, key.most, or_pair);
    case Kind::expression: return "a finite number, or an expression in quotes";
    case Kind::boolean: return "true or false";
    case Kind::path: return "a path in quotes";
    case Kind::reals: return "a list of numbers, as in [1, 2.5]";
    case Kind::matrix: return "a list of rows of numbers, as in [[1, 0.2], [0.2, 1]]";
    case Kind::name: return "a name in quotes";
    case Kind::names: return R"(a list of one or two names, as in ["x", "y"])";
    case Kind::columns: return R"(two names or numbers, as in ["r", "energy"] or [1, 3])";
    case Kind::swept: return "a list, or a range such as { start = 0, stop = 1, count = 5 }";
    case Kind::integer_choice: return format_list(key.choices, "or");
    case Kind::choice: break;
  }
  std::vector<std::string> quoted = key.choices;
  for (std::string& choice : quoted) choice = to_text({choice});
  return format_list(quoted, "or");
}

std::string_view parent_of(std::string_view key) {
  const std::size_t dot = key.rfind('.');
  return key.substr(0, dot == std::string_view::npos ? 0 : dot);
}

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

}  // namespace wigner::config
