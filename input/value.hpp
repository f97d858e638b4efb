#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace wigner::config {

/// A table or a date, where a value is expected.
struct Unusable {
  std::string kind;  ///< "a table"
};

using Scalar = std::variant<bool, std::int64_t, double, std::string, Unusable>;

/// Empty unless it is an integer or a real.
std::optional<double> number_in(const Scalar& item);

/// Empty unless it is within rounding of an integer.
std::optional<std::int64_t> whole_number(double value);

/// What stands after the equals sign: one scalar, or an array of them.
struct Value {
  std::vector<Scalar> items;
  bool is_array = false;
  std::size_t rows = 0;  ///< For an array of arrays of one length, whose items these are.

  Value() = default;
  Value(Scalar scalar) : items{std::move(scalar)} {}  // NOLINT(*-explicit-*)
};

/// One key of a config, with tables flattened into it: grid.x.points = 64.
struct Setting {
  std::string key;
  Value value;
  std::string origin;  ///< "run.toml:12" or "--set"
};

inline constexpr const char* command_line_origin = "--set";

/// The kinds of Unusable that stand for tables.
inline constexpr const char* empty_table = "an empty table";
inline constexpr const char* table_in_array = "a table";

/// As TOML that reads back bit for bit; the kind, for an Unusable.
std::string to_text(const Value& value);

/// Likewise, but the same for 1 and 1.0.
std::string canonical_text(Value value);

inline bool is_empty_table(const Setting& setting) { return to_text(setting.value) == empty_table; }

}  // namespace wigner::config
