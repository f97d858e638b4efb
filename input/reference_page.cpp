#include <fmt/format.h>

#include <algorithm>

#include "input/keys.hpp"
#include "input/toml_reader.hpp"
#include "support/text.hpp"

namespace wigner::config {
namespace {

constexpr std::string_view introduction = R"(# The keys of a config

`wigner_sim schema --markdown` prints this page. [The config](config.md) explains the kinds of values
and the expressions, [the equation](equation.md) the terms, and [initial states](initial-states.md) the
types. AXIS is `x`, `y`, `p_x` or `p_y`. For one degree of freedom, leave out all of `y` and `p_y`.
)";

std::string as_code(std::string_view text) { return fmt::format("`{}`", text); }

std::string value_of(const Key& key) {
  const std::string_view pair = key.may_be_pair() ? ", or a pair" : "";
  switch (key.kind) {
    case Kind::real:
    case Kind::real_pair: {
      constexpr std::array words{"real", "positive real", "real of 0 or more"};
      return fmt::format("{}{}{}", words[static_cast<std::size_t>(key.sign)],
                         key.may_vary ? " that may depend on `t`" : "", pair);
    }
    case Kind::integer:
    case Kind::integer_pair: return fmt::format("integer, {} to {}{}", key.least, key.most, pair);
    case Kind::expression: return "expression";
    case Kind::path: return "path";
    case Kind::swept: return "list or range";
    default: return expectation(key);
  }
}

std::string row_of(const Key& key, std::string_view name) {
  std::string fallback(key.is_required() ? "required" : key.if_left_out);
  if (key.fallback) fallback = as_code(to_text(*key.fallback));
  std::string description = key.description();
  if (!key.types.empty()) {
    std::vector<std::string> types(key.types.size());
    std::ranges::transform(key.types, types.begin(), as_code);
    description += fmt::format(" For {} only.", format_list(types, "and"));
  }
  return fmt::format("| `{}` | {} | {} | {} |\n", name, value_of(key), fallback, description);
}

}  // namespace

std::string reference_page() {
  std::string page(introduction);
  for (const std::string& table : names_inside("")) {
    page += fmt::format("\n## `[{}]`\n\n| key | value | default | meaning |\n|---|---|---|---|\n",
                        table);
    for (const Key& key : all_keys()) {
      if (!lies_within(key.path, table)) continue;
      std::string name = key.path.substr(table.size() + 1);
      if (const std::size_t star = name.find('*'); star != std::string::npos)
        name.replace(star, 1, "NAME");
      if (table == "grid") {
        if (!name.starts_with("x.")) continue;
        name.replace(0, 1, "AXIS");
      }
      page += row_of(key, name);
    }
  }
  return page;
}

}  // namespace wigner::config
