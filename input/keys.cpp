#include "input/keys.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "input/toml_reader.hpp"
#include "support/text.hpp"

namespace wigner::config {
namespace {

constexpr std::string_view state_prefix = "initial.";

}  // namespace

std::string Key::description() const {
  return fmt::format("{}{}.{}{}", static_cast<char>(std::toupper(meaning.front())),
                     meaning.substr(1), details.empty() ? "" : " ", details);
}

bool Key::admits(std::int64_t number) const {
  if (kind == Kind::integer_choice) return std::ranges::count(choices, std::to_string(number)) > 0;
  return least <= number && number <= most;
}

std::string_view state_number_in(std::string_view key) {
  if (!key.starts_with(state_prefix)) return {};
  key.remove_prefix(state_prefix.size());
  const std::string_view part = key.substr(0, key.find('.'));
  return part.find_first_not_of("0123456789") == std::string_view::npos ? part : "";
}

std::string without_state_number(std::string_view key) {
  const std::size_t digits = state_number_in(key).size();
  return std::string(key).erase(digits == 0 ? 0 : state_prefix.size() - 1,
                                digits == 0 ? 0 : digits + 1);
}

std::string with_usual_case(std::string_view key) {
  std::string usual = lower_case(key);
  const std::size_t begin = usual.size() - without_table(usual, swept_table).size();
  for (const Key& known : all_keys()) {
    const std::string_view table = parent_of(known.path);
    if (!known.path.ends_with('*') || !lies_within(std::string_view(usual).substr(begin), table))
      continue;
    const std::size_t name = std::min(key.size(), begin + table.size() + 1);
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
  const std::string key = without_state_number(given);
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
      return fmt::format("{} (or an expression of the parameters, in quotes){}{}",
                         numbers[static_cast<std::size_t>(key.sign)], or_pair,
                         key.choices.empty() ? "" : ", or " + to_text({key.choices.front()}));
    }
    case Kind::integer:
    case Kind::integer_pair:
      return fmt::format("an integer from {} to {}{}", key.least, key.most, or_pair);
    case Kind::expression: return "a finite number, or an expression in quotes";
    case Kind::boolean: return "true or false";
    case Kind::path: return "a path in quotes";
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
