#pragma once

#include <span>
#include <string_view>

#include "input/value.hpp"

namespace wigner::config {

enum class Kind : std::uint8_t {
  real,            ///< A number, or an expression of the parameters.
  real_pair,       ///< One of those, or two: [for x, for y].
  reals,           ///< A list of those.
  matrix,          ///< A list of such lists.
  integer,         ///< A real that is whole, and within `least` and `most`.
  integer_pair,    ///< One of those, or two.
  expression,      ///< It may hold variables.
  boolean,         ///< true or false.
  choice,          ///< One of `choices`.
  integer_choice,  ///< Likewise, without quotes.
  path,            ///< Relative to the config.
  name,            ///< Of something in a file.
  names,           ///< A list of one or two of those.
  columns,         ///< Two, each a name or a number.
  swept,           ///< The values that a sweep gives another key.
};

enum class Sign : std::uint8_t { any, positive, not_negative };

struct Key {
  std::string path;  ///< A part of * stands for any name.
  Kind kind;
  std::string_view meaning;  ///< A phrase, for messages too.

  // NOLINTBEGIN(*-redundant-member-init): so that these may be left out
  std::string_view details = {};  ///< Sentences, for the manual and the schema.
  std::optional<Value> fallback = {};
  std::string_view if_left_out = {};  ///< In words. With no fallback either, the key is required.
  Sign sign = Sign::any;
  std::int64_t least = 0;
  std::int64_t most = 0;
  std::vector<std::string> choices = {};
  std::vector<std::string> types = {};  ///< The initial states that it is for; empty for all.
  bool may_vary = false;                ///< If so, a real may be a function of the time.
  // NOLINTEND(*-redundant-member-init)

  [[nodiscard]] bool is_required() const { return !fallback && if_left_out.empty(); }
  [[nodiscard]] bool may_be_pair() const {
    return kind == Kind::real_pair || kind == Kind::integer_pair;
  }
  [[nodiscard]] bool takes_integers() const {
    return kind == Kind::integer || kind == Kind::integer_pair || kind == Kind::integer_choice;
  }

  /// For a key that takes integers.
  [[nodiscard]] bool admits(std::int64_t number) const;

  /// The meaning and the details, as sentences.
  [[nodiscard]] std::string description() const;
};

/// Every key of a config, in the order of the manual.
std::span<const Key> all_keys();

/// The tables that a config may have many of, as [[events]]. They are numbered from 0.
inline constexpr std::array<std::string_view, 3> listed_tables{"environment.jumps", "initial",
                                                               "events"};

/// Each table in these has a name of the user's own.
inline constexpr std::array<std::string_view, 2> named_tables{"tables", "observables.correlations"};

/// "initial.1" for initial.1.psi, and nothing for a key that has no such number.
std::string_view numbered_table_of(std::string_view key);

/// As the table of keys has it: initial.psi for initial.1.psi, and tables.*.path for tables.a.path.
std::string general_form(std::string_view key);

/// The name of the user's own in a key, if it has one.
std::optional<std::string_view> own_name_in(std::string_view key);

/// The key in lower case, but for a name of the user's own in it.
std::string with_usual_case(std::string_view key);

/// A value of this key as the program writes it: a choice in lower case, and 64 for 64.0 where
/// integers are taken. Any other stays as it is.
Scalar with_usual_spelling(std::string_view key, const Scalar& item);

/// Null for a key that does not exist.
const Key* find_key(std::string_view given);

/// What the key takes: "a positive number, or an expression of the parameters in quotes".
std::string expectation(const Key& key);

/// "grid.x" for grid.x.min, and "" for a key of one part.
std::string_view parent_of(std::string_view key);

/// The names that may stand directly inside a table; none if `table` is not one.
std::vector<std::string> names_inside(std::string_view table);

// The table of keys, for editors and for readers.
/// A JSON Schema of draft 7. It passes every valid config, and knows nothing of expressions.
std::string json_schema();

/// docs/keys.md
std::string reference_page();

}  // namespace wigner::config
