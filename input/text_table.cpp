// Columns of numbers, as programs and spreadsheets save them. The first line of numbers settles the
// separator. What stands above it may name the columns, and all below it must be rows or comments.

#include <fmt/format.h>

#include <charconv>

#include "hdf5/reader.hpp"
#include "input/tables.hpp"
#include "support/text.hpp"

namespace wigner::config {
namespace {

using Fields = std::vector<std::string_view>;

constexpr std::string_view blanks = " \t";
constexpr std::string_view comment_marks = "#%!";
constexpr std::array separators{';', '\t', ',', '|', ' '};

struct Line {
  std::size_t number;
  std::string_view text;
};

[[noreturn]] void refuse(const Line& line, const std::string& cause) {
  constexpr std::size_t longest_quote = 120;
  throw ReadError(
      fmt::format("line {} {}\n    {}", line.number, cause, line.text.substr(0, longest_quote)));
}

std::string_view trimmed(std::string_view text, std::string_view outer = blanks) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(outer)));
  return text.substr(0, text.find_last_not_of(outer) + 1);
}

/// A space stands for any run of blanks. Empty fields at the end do not count.
Fields fields_of(std::string_view text, char separator) {
  Fields fields;
  bool is_quoted = false;
  for (std::size_t start = 0, i = 0; i <= text.size(); ++i) {
    const bool is_last = i == text.size();
    if (!is_last && text[i] == '"') is_quoted = !is_quoted;
    if (!is_last && (is_quoted || (text[i] != separator && (separator != ' ' || text[i] != '\t'))))
      continue;
    if (separator != ' ' || i > start)
      fields.push_back(trimmed(text.substr(start, i - start), " \t\"'"));
    start = i + 1;
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  return fields;
}

Fields row_of(const Line& line, char separator) {
  const std::size_t comment = std::min(line.text.find_first_of("#!"), line.text.find("//"));
  const bool is_a_comment = trimmed(line.text).starts_with('%');
  return fields_of(line.text.substr(0, is_a_comment ? 0 : comment), separator);
}

/// With a decimal point or comma, a typographic minus, and Fortran's 1.0D-3 and 1.0-100.
std::optional<double> number_of(std::string_view field) {
  std::string text(field.substr(field.starts_with('+') ? 1 : 0));
  for (std::size_t at = 0; (at = text.find("\u2212")) != std::string::npos;)
    text.replace(at, 3, 1, '-');
  std::ranges::replace(text, ',', '.');
  std::ranges::replace_if(text, [](char c) { return c == 'd' || c == 'D'; }, 'e');
  const std::size_t sign = text.find_last_of("+-");
  if (sign != std::string::npos && sign + 4 == text.size() && text.find('.') < sign &&
      text.find_first_of("eE") == std::string::npos)
    text.insert(sign, 1, 'e');
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc::invalid_argument || end != text.data() + text.size()) return std::nullopt;
  // Beyond the range of a double, it is 0 or infinite.
  return error == std::errc{} ? value : std::strtod(text.c_str(), nullptr);
}

std::size_t numbers_in(const Fields& fields) {
  return std::ranges::count_if(fields, [](std::string_view a) { return number_of(a).has_value(); });
}

class TextTable {
 public:
  explicit TextTable(std::string_view text) {
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff") ||
        text.find('\0') != std::string::npos)
      throw ReadError("it is in UTF-16, or is not text; save it as UTF-8");
    if (text.starts_with("\ufeff")) text.remove_prefix(3);
    for (std::size_t number = 1; !text.empty(); ++number) {
      const std::size_t end = std::min(text.size(), text.find_first_of("\r\n"));
      if (!trimmed(text.substr(0, end), " \t,;|\"\x1a").empty())
        lines_.push_back({number, text.substr(0, end)});
      text.remove_prefix(
          std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
    }
    find_first_row();
  }

  TableData read(const std::vector<Scalar>& columns) {
    const std::array chosen =
        columns.empty() ? only_columns() : std::array{column_of(columns[0]), column_of(columns[1])};
    if (chosen[0] == chosen[1]) throw ReadError("columns names one column twice");
    require_no_broken_row_above(chosen);
    TableData data{{{}}, {}};
    std::vector<double>& points = data.points.front();
    for (const Line& line : std::span(lines_).subspan(first_)) {
      const Fields fields = row_of(line, separator_);
      if (fields.empty()) continue;
      if (separator_ == ' ' || separator_ == ',' || columns.empty())
        require_same_width(line, fields, columns.empty());
      points.push_back(value_in(line, fields, chosen[0]));
      data.values.push_back(value_in(line, fields, chosen[1]));
      if (points.size() > Table::most_values)
        throw ReadError("it has more than the limit of 10^7 values; thin it");
      const std::size_t i = points.size() - 1;
      if (i == 0) continue;
      if (points[i] == points[i - 1])
        refuse(line, fmt::format("repeats the argument {}; give each once", points[i]));
      if ((points[i] > points[i - 1]) != (points[1] > points[0]))
        refuse(line, "has an argument that turns back; sort the rows, and give each argument once");
    }
    if (points.front() > points.back()) {
      std::ranges::reverse(points);
      std::ranges::reverse(data.values);
    }
    return data;
  }

 private:
  /// The first line of numbers alone. If each row has a label, the first that is like the last.
  void find_first_row() {
    for (const bool has_labels : {false, true}) {
      for (first_ = 0; first_ < lines_.size(); ++first_) {
        for (const char separator : separators) {
          const Fields fields = row_of(lines_[first_], separator);
          const std::size_t numbers = numbers_in(fields);
          const Fields last = row_of(lines_.back(), separator);
          const bool is_a_row = has_labels
                                    ? fields.size() == last.size() && numbers == numbers_in(last)
                                    : numbers + std::ranges::count(fields, "") == fields.size();
          if (numbers < 2 || !is_a_row || is_a_comma_and_a_blank(fields)) continue;
          separator_ = separator;
          width_ = fields.size();
          return;
        }
      }
    }
    throw ReadError(
        "it has no line with two numbers; give the argument and the value in two columns");
  }

  static bool is_a_comma_and_a_blank(const Fields& fields) {
    return std::ranges::any_of(fields, [](std::string_view field) { return field.ends_with(','); });
  }

  [[nodiscard]] std::array<std::size_t, 2> only_columns() const {
    const Fields fields = row_of(lines_[first_], separator_);
    std::vector<std::size_t> filled;
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (!fields[i].empty()) filled.push_back(i);
    }
    if (filled.size() == 2) return {filled[0], filled[1]};
    refuse(lines_[first_],
           fmt::format("has {} columns; choose two by name, or by number as in columns = [1, 2]{}",
                       filled.size(), hint_of_commas(fields)));
  }

  [[nodiscard]] std::string hint_of_commas(const Fields& fields) const {
    const auto has_a_point = [](std::string_view a) { return a.find('.') != std::string::npos; };
    if (separator_ != ',' || std::ranges::any_of(fields, has_a_point)) return "";
    return ". A decimal comma cannot be told from a comma between columns: save it with decimal "
           "points, or with semicolons between the columns";
  }

  [[nodiscard]] std::size_t column_of(const Scalar& choice) const {
    const auto* const name = std::get_if<std::string>(&choice);
    if (name == nullptr) {
      const std::int64_t number = std::get<std::int64_t>(choice);
      if (number >= 1 && std::cmp_less_equal(number, width_)) return number - 1;
      throw ReadError(fmt::format("it has no column {}; they count from 1 to {}", number, width_));
    }
    const std::string wanted = lower_case(trimmed(*name));
    for (std::size_t above = first_; above-- > 0;) {
      std::string_view text = lines_[above].text;
      if (trimmed(text).find_first_of(comment_marks) == 0)
        text = trimmed(trimmed(text), comment_marks);
      for (const char separator : separators) {
        const Fields names = fields_of(text, separator);
        const auto is_it = [&](std::string_view field) { return lower_case(field) == wanted; };
        const auto count = std::ranges::count_if(names, is_it);
        if (count == 0 || names.size() < width_ || (names.size() > width_ && separator == ' '))
          continue;
        if (count > 1)
          refuse(lines_[above], fmt::format("has two columns '{}'; choose by number", *name));
        return std::ranges::find_if(names, is_it) - names.begin();
      }
    }
    refuse(
        lines_[first_ - (first_ > 0 ? 1 : 0)],
        fmt::format("does not head its {} columns with one called '{}'; check the name, or choose "
                    "by number from 1{}",
                    width_, *name, hint_of_commas(row_of(lines_[first_], separator_))));
  }

  /// Such a row would pass for a header.
  void require_no_broken_row_above(const std::array<std::size_t, 2>& chosen) const {
    if (first_ == 0) return;
    const Line& above = lines_[first_ - 1];
    const Fields fields = row_of(above, separator_);
    // Accountants write a negative number as (7.5), or as 7.5-.
    const bool has_an_argument =
        chosen[0] < fields.size() && number_of(trimmed(fields[chosen[0]], "()-"));
    // A single whole number is the count of the rows.
    const bool is_a_count =
        fields.size() == 1 && above.text.find_first_not_of("0123456789 ") == std::string::npos;
    const bool has_a_value_alone = chosen[1] < fields.size() && chosen[0] < fields.size() &&
                                   fields[chosen[0]].empty() && number_of(fields[chosen[1]]);
    if (is_a_count || fields.size() > width_ || !(has_an_argument || has_a_value_alone)) return;
    refuse(above, "is neither a header nor a whole row of numbers; mend it, or start it with #");
  }

  /// With blanks between them, a gap would move the columns after it.
  void require_same_width(const Line& line, const Fields& fields, bool has_only_two) const {
    const bool may_be_short = has_only_two || separator_ == ',';
    if (fields.size() == width_ || (fields.size() < width_ && may_be_short)) return;
    const bool is_a_remark =
        fields.size() > width_ &&
        numbers_in({fields.begin() + static_cast<Index>(width_), fields.end()}) == 0;
    if (is_a_remark) return;
    refuse(line,
           fmt::format("has {}, and the first row {}; fill any gap{}",
                       format_count(std::ssize(fields), "column"), width_, hint_of_commas(fields)));
  }

  double value_in(const Line& line, const Fields& fields, std::size_t column) {
    if (column >= fields.size() || fields[column].empty())
      refuse(line,
             fmt::format("has a gap in column {}; fill it in, or remove the row", column + 1));
    const std::optional<double> value = number_of(fields[column]);
    if (!value || !std::isfinite(*value))
      refuse(line, fmt::format("has no finite number in column {}; mend it, or remove the row",
                               column + 1));
    has_points_ = has_points_ || fields[column].find('.') != std::string::npos;
    has_commas_ = has_commas_ || fields[column].find(',') != std::string::npos;
    if (has_points_ && has_commas_)
      refuse(line,
             "makes it unclear whether the file has a decimal comma or a decimal point; keep to "
             "one, with no mark for thousands");
    return *value;
  }

  std::vector<Line> lines_;  ///< Those that are not empty.
  std::size_t first_ = 0;    ///< Of the rows.
  char separator_ = ' ';
  std::size_t width_ = 0;
  bool has_points_ = false;
  bool has_commas_ = false;
};

}  // namespace

TableData parse_text_table(std::string_view text, const std::vector<Scalar>& columns) {
  return TextTable(text).read(columns);
}

}  // namespace wigner::config
