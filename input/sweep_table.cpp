#include "input/sweep_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "input/scope.hpp"
#include "input/tables.hpp"
#include "input/toml_reader.hpp"
#include "support/decimal.hpp"
#include "support/text.hpp"

namespace wigner::config {
namespace {

constexpr std::array<std::string_view, 4> parts_of_a_range{"start", "stop", "count", "scale"};

/// What is given for one swept key: a list under the name "", or the parts of a range.
struct Entry {
  std::string key;
  std::string origin;
  std::map<std::string, Value, std::less<>> parts;

  [[noreturn]] void refuse(std::string_view message) const {
    throw InputError(fmt::format("{}: {}.\"{}\": {}", origin, swept_table, key, message));
  }
};

std::vector<Entry> entries_of(const std::vector<Setting>& settings) {
  std::vector<Entry> entries;
  std::map<std::string, std::size_t> position_of;
  for (const auto& [whole_key, value, origin] : settings) {
    const std::string key = whole_key.substr(swept_table.size() + 1);
    const std::string last = key.substr(key.rfind('.') + 1);
    const bool is_of_a_range = !value.is_array && last != key &&
                               (std::ranges::count(parts_of_a_range, last) > 0 ||
                                position_of.contains(std::string(parent_of(key))));
    const std::string swept = is_of_a_range ? std::string(parent_of(key)) : key;
    if (position_of.emplace(swept, entries.size()).second) entries.push_back({swept, origin, {}});

    Entry& entry = entries[position_of.at(swept)];
    if (is_of_a_range && std::ranges::count(parts_of_a_range, last) == 0) {
      entry.refuse(fmt::format("a range takes start, stop, count and scale, not {}", last));
    }
    if (!entry.parts.emplace(is_of_a_range ? last : "", value).second ||
        (entry.parts.contains("") && entry.parts.size() > 1)) {
      entry.refuse("this key is swept twice; give it one list or one range");
    }
  }
  return entries;
}

std::vector<Scalar> listed_values(const Entry& entry, const Value& list) {
  if (!list.is_array || list.items.empty()) {
    entry.refuse(fmt::format("expected {}, not {}", expectation(*find_key("sweep.values.*")),
                             to_text(list)));
  }
  const auto is_unfit = [](const Scalar& item) {
    return std::holds_alternative<bool>(item) || std::holds_alternative<Unusable>(item);
  };
  const auto unfit = std::ranges::find_if(list.items, is_unfit);
  if (list.rows > 0 || unfit != list.items.end()) {
    entry.refuse(fmt::format(
        "each value must be one number or string, not {}; for a pair or a table, sweep a parameter "
        "that it uses",
        list.rows > 0 ? "an array" : to_text({*unfit})));
  }
  return list.items;
}

/// start + (stop - start) share, or the same between their logarithms.
double value_between(double start, double stop, double share, bool is_log) {
  constexpr double rounding = 1e-14;
  if (share == 0 || share == 1) return share == 0 ? start : stop;
  const double value =
      is_log ? start * std::pow(stop / start, share) : std::lerp(start, stop, share);
  return as_typed(
      value, rounding * (is_log ? std::abs(value) : std::max(std::abs(start), std::abs(stop))));
}

class Reader {
 public:
  Reader(const std::vector<Setting>& base, const std::string& file_name)
      : base_(base), file_name_(file_name) {}

  SweptKey read(const Entry& entry) {
    const auto list = entry.parts.find("");
    std::vector<Scalar> values;
    if (list != entry.parts.end()) values = listed_values(entry, list->second);
    const Key& known = sweepable_key(entry);
    if (list == entry.parts.end()) values = range(entry, known);
    return {entry.key, std::move(values), entry.origin, {}};
  }

  /// Empty unless the values are distinct numbers that depend on no other swept key.
  std::vector<double> numbers_of(const SweptKey& swept, const SweepTable& table) {
    const Kind kind = find_key(swept.key)->kind;
    if (kind == Kind::choice || kind == Kind::path || kind == Kind::name) return {};
    std::vector<double> numbers;
    try {
      for (const Scalar& value : swept.values) {
        const std::optional<double> number = number_in(value);
        if (!number && uses_a_swept_key(value, table)) return {};
        numbers.push_back(number ? *number : scope().number("", value));
      }
    } catch (const InputError&) {
      return {};  // It holds variables, or has a fault that the config of its run will show.
    }
    const auto is_finite = [](double number) { return std::isfinite(number); };
    if (!std::ranges::all_of(numbers, is_finite)) return {};
    const bool are_distinct = std::set(numbers.begin(), numbers.end()).size() == numbers.size();
    return table.is_zip || are_distinct ? numbers : std::vector<double>{};
  }

 private:
  Document& document() { return document_ ? *document_ : document_.emplace(file_name_, base_); }
  Scope& scope() {
    return scope_
               ? *scope_
               : scope_.emplace(
                     document(),
                     read_tables(document(), std::filesystem::path(file_name_).parent_path(), {}));
  }

  bool uses_a_swept_key(const Scalar& value, const SweepTable& table) {
    const std::set<std::string> used = scope().keys_used_by(value);
    return std::ranges::any_of(table.keys,
                               [&](const SweptKey& swept) { return used.contains(swept.key); });
  }

  static const Key& sweepable_key(const Entry& entry) {
    const Key* const known = find_key(entry.key);
    if (known == nullptr && !names_inside(general_form(entry.key)).empty()) {
      entry.refuse("this is a table; sweep one of the keys in it");
    }
    if (known == nullptr && entry.key.find('.') == std::string::npos) {
      entry.refuse(fmt::format("give the whole key, as in \"parameters.{}\"", entry.key));
    }
    if (known == nullptr) entry.refuse(unknown_key(entry.key).what());
    constexpr std::array unsweepable{Kind::boolean, Kind::matrix, Kind::names, Kind::columns};
    if (std::ranges::count(unsweepable, known->kind) > 0 || lies_within(entry.key, "sweep") ||
        entry.key == "output.directory") {
      entry.refuse("this key cannot be swept; remove it");
    }
    return *known;
  }

  static const Scalar& part_of(const Entry& entry, std::string_view name) {
    const auto found = entry.parts.find(name);
    if (found == entry.parts.end()) {
      entry.refuse(fmt::format("this range has no {}; give start, stop and count", name));
    }
    return found->second.items.front();
  }

  Index count_of(const Entry& entry) {
    const std::optional<Index> count = whole_number(number_of(entry, "count"));
    if (count && *count >= 1 && *count <= most_runs) return *count;
    entry.refuse(fmt::format("count must be an integer from 1 to the limit of {} runs, not {}",
                             most_runs, to_text({part_of(entry, "count")})));
  }

  static bool is_logarithmic(const Entry& entry) {
    if (!entry.parts.contains("scale")) return false;
    const std::string scale = lower_case(to_text({part_of(entry, "scale")}));
    if (scale == R"("log")" || scale == R"("linear")") return scale == R"("log")";
    entry.refuse(fmt::format(R"(scale must be "linear" or "log", not {})", scale));
  }

  /// An expression has the base values of the parameters.
  double number_of(const Entry& entry, std::string_view name) {
    const Scalar& given = part_of(entry, name);
    double value = number_in(given).value_or(NAN);
    if (std::holds_alternative<std::string>(given)) {
      try {
        value = scope().number("", given);
      } catch (const KeyError& error) {
        if (!error.key().empty()) throw document().locate(error);
        entry.refuse(fmt::format("{}: {}", name, error.what()));
      }
    }
    if (std::isfinite(value)) return value;
    entry.refuse(fmt::format("{} must be a finite number, not {}", name, to_text({given})));
  }

  std::vector<Scalar> range(const Entry& entry, const Key& known) {
    const double start = number_of(entry, "start");
    const double stop = number_of(entry, "stop");
    const Index count = count_of(entry);
    const bool is_log = is_logarithmic(entry);
    if (is_log && (!std::isfinite(stop / start) || stop / start <= 0)) {
      entry.refuse("a logarithmic range cannot reach or cross 0; change start or stop");
    }
    if (count == 1 && start != stop) {
      entry.refuse("one value cannot be both start and stop; raise count, or write a list");
    }

    std::vector<Scalar> values;
    for (Index i = 0; i < count; ++i) {
      const double share = i == 0 ? 0 : static_cast<double>(i) / static_cast<double>(count - 1);
      const double value = value_between(start, stop, share, is_log);
      if (!known.takes_integers()) {
        values.emplace_back(value);
      } else if (const auto whole = whole_number(value)) {
        values.emplace_back(*whole);
      } else {
        entry.refuse(fmt::format(
            "this key takes integers, but the range has {}; change count, or write a list", value));
      }
    }
    return values;
  }

  const std::vector<Setting>& base_;
  const std::string& file_name_;
  std::optional<Document> document_;
  std::optional<Scope> scope_;
};

/// An axis of a product must name each of its places once.
void require_distinct(const Entry& entry, const std::vector<Scalar>& values) {
  std::set<std::string> seen;
  for (const Scalar& value : values) {
    if (seen.insert(canonical_text({value})).second) continue;
    entry.refuse(fmt::format("the value {} comes twice; remove one", to_text({value})));
  }
}

/// With the key that was added last.
void require_runs_in_step(const Entry& entry, const SweepTable& table) {
  const SweptKey& first = table.keys.front();
  const std::vector<Scalar>& values = table.keys.back().values;
  if (table.is_zip && values.size() != first.values.size()) {
    entry.refuse(fmt::format("this has {} values and {} has {}; a zip needs as many of each",
                             values.size(), first.key, first.values.size()));
  }
  if (table.count() > most_runs) {
    entry.refuse(fmt::format("this makes {} runs, more than the limit of {}; take fewer values",
                             table.count(), most_runs));
  }
  if (!table.is_zip) require_distinct(entry, values);
}

std::vector<Setting> take_where(std::vector<Setting>& settings, auto condition) {
  std::vector<Setting> taken;
  std::ranges::copy_if(settings, std::back_inserter(taken), condition);
  std::erase_if(settings, condition);
  return taken;
}

}  // namespace

Index SweepTable::count() const {
  if (is_zip) return std::ssize(keys.front().values);
  Index count = 1;
  for (const SweptKey& key : keys) count *= std::ssize(key.values);
  return count;
}

std::vector<Setting> SweepTable::settings_of(Index run) const {
  std::vector<Setting> settings;
  for (const auto& [key, values, origin, numbers] : keys | std::views::reverse) {
    settings.insert(settings.begin(), {key, values[run % std::ssize(values)], origin});
    if (!is_zip) run /= std::ssize(values);
  }
  return settings;
}

std::optional<SweepTable> take_sweep_table(std::vector<Setting>& settings,
                                           const std::string& file_name) {
  constexpr std::size_t most_keys = 30;  // HDF5 has 32 dimensions.
  std::vector<Setting> own =
      take_where(settings, [](const Setting& given) { return lies_within(given.key, "sweep"); });
  if (own.empty()) return std::nullopt;
  const std::string origin = own.front().origin;
  const std::vector<Entry> entries = entries_of(take_where(own, [](const Setting& given) {
    return given.key != swept_table && lies_within(given.key, swept_table);
  }));
  const std::string mode = Document(file_name, own).take_one<std::string>("sweep.mode");
  if (entries.empty()) {
    throw InputError(fmt::format(
        "{}: sweep: no key is swept; give some under [sweep.values], as in \"time.end\" = [1, 2]",
        origin));
  }
  if (entries.size() > most_keys) {
    entries[most_keys].refuse(fmt::format("this is past the limit of {} swept keys", most_keys));
  }

  SweepTable table{.is_zip = mode == "zip", .keys = {}};
  Reader reader(settings, file_name);
  for (const Entry& entry : entries) {
    table.keys.push_back(reader.read(entry));
    require_runs_in_step(entry, table);
  }
  for (SweptKey& swept : table.keys) swept.numbers = reader.numbers_of(swept, table);
  return table;
}

}  // namespace wigner::config
