// TOML++ builds the schema too, since it can print its tables as JSON.

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "input/keys.hpp"
#include "input/toml_reader.hpp"

namespace wigner::config {
namespace {

using Json = toml::table;
using List = toml::array;

std::string inside(const std::string& table, const std::string& name) {
  return table.empty() ? name : fmt::format("{}.{}", table, name);
}

Json schema_of_item(const Key& key) {
  Json schema;
  switch (key.kind) {
    case Kind::real:
    case Kind::real_pair:
    case Kind::reals:
    case Kind::matrix:
    case Kind::expression:
      schema.insert("type", List{"number", "string"});
      if (key.sign == Sign::positive) schema.insert("exclusiveMinimum", 0);
      if (key.sign == Sign::not_negative) schema.insert("minimum", 0);
      return schema;
    case Kind::integer:
    case Kind::integer_pair:
      return Json{
          {"type", List{"integer", "string"}}, {"minimum", key.least}, {"maximum", key.most}};
    case Kind::boolean: return Json{{"type", "boolean"}};
    case Kind::columns: return Json{{"type", List{"integer", "string"}}};
    case Kind::name:
    case Kind::names:
    case Kind::path: return Json{{"type", "string"}, {"minLength", 1}};
    case Kind::swept: return Json{{"$ref", "#/definitions/swept"}};
    case Kind::choice:
    case Kind::integer_choice: break;
  }
  List choices;
  for (const std::string& choice : key.choices) {
    key.kind == Kind::choice ? choices.push_back(choice) : choices.push_back(std::stoi(choice));
  }
  const Json listed{{"enum", choices}};
  return key.kind == Kind::choice ? listed
                                  : Json{{"anyOf", List{listed, Json{{"type", "string"}}}}};
}

Json schema_of_key(const Key& key) {
  Json schema = schema_of_item(key);
  if (key.may_be_pair()) {
    const Json pair{{"type", "array"}, {"items", schema}, {"minItems", 2}, {"maxItems", 2}};
    schema = Json{{"anyOf", List{schema, pair}}};
  }
  const auto list_of = [](const Json& item) {
    return Json{{"type", "array"}, {"items", item}, {"minItems", 1}};
  };
  if (key.kind == Kind::matrix) schema = list_of(list_of(schema));
  if (key.kind == Kind::columns) schema = list_of(schema);
  if (key.kind == Kind::reals || key.kind == Kind::names)
    schema = Json{{"anyOf", List{schema, list_of(schema)}}};
  std::string description = key.description();
  if (!key.if_left_out.empty()) description += fmt::format(" Default: {}.", key.if_left_out);
  schema.insert("description", description);
  if (key.fallback) {
    const auto insert_default = [&]<class Item>(const Item& item) {
      if constexpr (!std::is_same_v<Item, Unusable>) schema.insert("default", item);
    };
    std::visit(insert_default, key.fallback->items.front());
  }
  return schema;
}

bool applies_to(const Key& key, const std::string& type) {
  return key.types.empty() || std::ranges::count(key.types, type) > 0;
}

bool holds_key(const std::string& table, auto condition) {
  return std::ranges::any_of(
      all_keys(), [&](const Key& key) { return lies_within(key.path, table) && condition(key); });
}

/// For an initial state of this type. The second degree of freedom may always be left out.
List required_in(const std::string& table, const std::string& type) {
  List required;
  for (const std::string& name : names_inside(table)) {
    // A table that is there only if it is wanted needs its keys, but is not needed itself.
    const auto is_optional = [&](const Key& key) {
      const std::string_view rest = without_table(key.path, table);
      return rest.find('*') != std::string::npos || rest.find("jumps") != std::string::npos;
    };
    if (name == "y" || name == "p_y" || name == "sigma") continue;
    if (holds_key(inside(table, name), [&](const Key& key) {
          return key.is_required() && !is_optional(key) && applies_to(key, type);
        })) {
      required.push_back(name);
    }
  }
  return required;
}

/// What an initial state of this type must have, and what it may not.
Json rule_of_type(const std::string& type) {
  Json properties;
  for (const std::string& name : names_inside("initial")) {
    const std::string path = inside("initial", name);
    if (!holds_key(path, [&](const Key& key) { return applies_to(key, type); })) {
      properties.insert(name, false);
    } else if (const List required = required_in(path, type); !required.empty()) {
      properties.insert(name, Json{{"required", required}});
    }
  }
  Json needs{{"properties", properties}, {"required", required_in("initial", type)}};
  if (type == "gaussian")
    needs.insert("oneOf",
                 List{Json{{"required", List{"sigma"}}}, Json{{"required", List{"covariance"}}}});
  const Json is_of_type{{"properties", Json{{"type", Json{{"const", type}}}}},
                        {"required", List{"type"}}};
  return Json{{"if", is_of_type}, {"then", needs}};
}

Json schema_of(const std::string& path) {
  const std::vector<std::string> names = names_inside(path);
  if (names.empty()) return schema_of_key(*find_key(path));
  Json schema{{"type", "object"}};
  if (names.front() == "*") {
    if (path != swept_table) {
      schema.insert("propertyNames", Json{{"pattern", "^[A-Za-z_][A-Za-z0-9_]*$"}});
    }
    schema.insert("additionalProperties", schema_of(inside(path, "*")));
    return schema;
  }
  Json properties;
  for (const std::string& name : names) properties.insert(name, schema_of(inside(path, name)));
  schema.insert("properties", properties);
  schema.insert("additionalProperties", false);
  if (const List required = required_in(path, ""); !required.empty()) {
    schema.insert("required", required);
  }
  if (path == "initial" || std::ranges::count(listed_tables, path) == 0) return schema;
  return Json{{"anyOf", List{schema, Json{{"type", "array"}, {"items", schema}}}}};
}

/// A list, a range, or for a dotted key a table of those.
Json schema_of_swept_values() {
  const Json item{{"type", List{"number", "string"}}};
  const Json list{{"type", "array"}, {"items", item}, {"minItems", 1}};
  const Json range{
      {"type", "object"},
      {"properties", Json{{"start", item},
                          {"stop", item},
                          {"count", Json{{"type", List{"integer", "string"}}, {"minimum", 1}}},
                          {"scale", Json{{"enum", List{"linear", "log"}}}}}},
      {"required", List{"start", "stop", "count"}},
      {"additionalProperties", false}};
  const Json table{{"type", "object"},
                   {"additionalProperties", Json{{"$ref", "#/definitions/swept"}}}};
  return Json{{"anyOf", List{list, range, table}}};
}

}  // namespace

std::string json_schema() {
  Json state = schema_of("initial");
  List rules;
  for (const std::string& type : find_key("initial.type")->choices) {
    rules.push_back(rule_of_type(type));
  }
  state.insert("allOf", rules);
  const Json one_state{{"$ref", "#/definitions/state"}};
  const Json mixture{{"type", "array"}, {"items", one_state}, {"minItems", 1}};

  Json schema = schema_of("");
  schema.insert("$schema", "http://json-schema.org/draft-07/schema#");
  schema.insert("title", "A config of wigner_sim");
  schema.insert("definitions", Json{{"state", state}, {"swept", schema_of_swept_values()}});
  Json& tables = schema["properties"].ref<Json>();
  tables.insert_or_assign("initial", Json{{"anyOf", List{one_state, mixture}}});
  tables["grid"].ref<Json>().insert("dependencies", Json{{"y", List{"p_y"}}, {"p_y", List{"y"}}});

  std::ostringstream text;
  text << toml::json_formatter(schema) << '\n';
  return text.str();
}

}  // namespace wigner::config
