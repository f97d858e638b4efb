#include "input/tables.hpp"

#include <fmt/format.h>

#include <fstream>

#include "hdf5/reader.hpp"
#include "input/config.hpp"
#include "support/checksum.hpp"
#include "support/text.hpp"

namespace wigner::config {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t largest_text = std::uintmax_t{2} << 30U;

std::string read_bytes(const fs::path& path, std::uintmax_t most) {
  std::error_code error;
  std::string bytes(std::min(most, fs::file_size(path, error)) * (error ? 0 : 1), '\0');
  std::ifstream file(path, std::ios::binary);
  if (error || !file.read(bytes.data(), std::ssize(bytes)))
    throw ReadError((error ? error.message() : std::generic_category().message(errno)) +
                    "; check its path");
  return bytes;
}

/// With netCDF's packing undone, and NaN for what is missing.
std::vector<double> read_values(const Hdf5Reader& file, const std::string& name) {
  static_cast<void>(file.element(name));
  std::vector<double> values = file.read_all(name);
  for (const char* const attribute : {"_FillValue", "missing_value"}) {
    for (const double missing : file.numbers(name, attribute))
      std::ranges::replace(values, missing, NAN);
  }
  for (const double factor : file.numbers(name, "scale_factor"))
    std::ranges::for_each(values, [=](double& value) { value *= factor; });
  for (const double offset : file.numbers(name, "add_offset"))
    std::ranges::for_each(values, [=](double& value) { value += offset; });
  const auto bad = std::ranges::find_if_not(values, [](double a) { return std::isfinite(a); });
  if (bad == values.end()) return values;
  throw ReadError(
      fmt::format("the value number {} of {}, from 0, is missing or not finite; fill it in",
                  bad - values.begin(), name));
}

std::vector<double> read_coordinate(const Hdf5Reader& file, const std::string& name, Index count) {
  if (file.shape(name) != std::vector{count})
    throw ReadError(fmt::format("{} is not a list of {} points, as its values need", name, count));
  std::vector<double> points = read_values(file, name);
  for (std::size_t i = 1; i < points.size(); ++i) {
    if (points[i] != points[i - 1] && (points[i] > points[i - 1]) == (points[1] > points[0]))
      continue;
    throw ReadError(fmt::format("{} {} at its point number {}, from 0; give each once, in order",
                                name, points[i] == points[i - 1] ? "repeats" : "turns back", i));
  }
  return points;
}

/// The dimension that each argument stands for. (y, x) is the usual order in netCDF.
std::vector<std::size_t> order_of(std::vector<std::string>& names,
                                  const std::vector<Scalar>& given) {
  std::vector<std::string> wanted = names;
  if (names.size() == 2 && lower_case(names[0]) == "y" && lower_case(names[1]) == "x")
    std::ranges::reverse(wanted);
  if (!given.empty()) {
    wanted.clear();
    for (const Scalar& name : given) wanted.push_back(std::get<std::string>(name));
    if (wanted.size() != names.size())
      throw ReadError(
          fmt::format("its values need {}", format_count(std::ssize(names), "coordinate")));
    if (!std::ranges::is_permutation(wanted, names)) names = wanted;
  }
  if (std::ranges::count(names, "") > 0)
    throw ReadError(
        "its values have no dimension scales; name their points, as in coordinates = [\"r\"]");
  return wanted == names ? std::vector<std::size_t>{0, 1} : std::vector<std::size_t>{1, 0};
}

TableData read_variable(const fs::path& path, const std::string& variable,
                        const std::vector<Scalar>& coordinates) {
  const Hdf5Reader file(path);
  if (variable.empty()) {
    throw ReadError("it is an HDF5 file; give variable = one of " +
                    format_list(file.variables(), "or"));
  }
  const std::vector<Index> shape = file.shape(variable);
  if (shape.empty() || shape.size() > 2)
    throw ReadError(
        fmt::format("{} has {} dimensions, and a table one or two", variable, shape.size()));
  const Index columns = shape.size() == 2 ? shape[1] : 1;
  if (static_cast<double>(shape[0]) * static_cast<double>(columns) > Table::most_values)
    throw ReadError("it has more than the limit of 10^7 values; thin it");

  std::vector<std::string> names;
  names.reserve(shape.size());
  for (unsigned i = 0; i < shape.size(); ++i) names.push_back(file.dimension_name(variable, i));
  const std::vector<std::size_t> order = order_of(names, coordinates);
  std::vector<std::vector<double>> points;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const std::string beside = fs::path(variable).parent_path() / names[i];
    points.push_back(read_coordinate(file, file.has(beside) ? beside : names[i], shape[i]));
    if (points.back().size() < Table::fewest_points) return {points, {}};
  }

  const std::vector<double> values = read_values(file, variable);
  TableData data{{}, std::vector<double>(values.size())};
  const auto rising = [&](std::size_t i, Index place) {
    return i < points.size() && points[i][0] > points[i][1] ? shape[i] - 1 - place : place;
  };
  for (Index cell = 0; cell < std::ssize(values); ++cell) {
    const Index row = rising(0, cell / columns);
    const Index column = rising(1, cell % columns);
    data.values[order[0] == 0 ? row * columns + column : column * shape[0] + row] = values[cell];
  }
  for (std::size_t i = 0; i < shape.size(); ++i)
    std::ranges::sort(data.points.emplace_back(points[order[i]]));
  return data;
}

TableData read_file(const fs::path& path, Document& document, const std::string& table) {
  const auto items_of = [&](const char* name) {
    return document.has(table + name) ? document.take(table + name).items : std::vector<Scalar>{};
  };
  const std::string start = read_bytes(path, 8);
  if (start.starts_with("CDF\x01") || start.starts_with("CDF\x02"))
    throw ReadError("it is classic netCDF; save it as netCDF-4, or as text");
  if (start.starts_with("PK\x03\x04"))
    throw ReadError("it is a spreadsheet or an archive; save it as CSV");
  const bool is_hdf5 = start.starts_with("\x89HDF") || document.has(table + ".variable");
  TableData data;
  if (is_hdf5) {
    const std::vector<Scalar> variable = items_of(".variable");
    data = read_variable(path, variable.empty() ? "" : std::get<std::string>(variable.front()),
                         items_of(".coordinates"));
  } else {
    if (fs::file_size(path) > largest_text) throw ReadError("it is larger than the limit of 2 GiB");
    data = parse_text_table(read_bytes(path, largest_text), items_of(".columns"));
  }
  document.require_all_taken(table, is_hdf5 ? "this is for a text file; remove it"
                                            : "this is for an HDF5 file; remove it");
  return data;
}

}  // namespace

std::vector<TableFile> read_tables(Document& document, const fs::path& folder,
                                   const fs::path& copies) {
  std::vector<TableFile> tables;
  for (const std::string& table : document.tables_in("tables")) {
    const std::string key = table + ".path";
    const std::string name = table.substr(table.find('.') + 1);
    // The resolved config lies in another folder, so it gives the path in full.
    const fs::path path = fs::absolute(resolve_path(document.take_one<std::string>(key), folder));
    document.restate(key, {path.string()});
    try {
      TableData data =
          copies.empty() ? read_file(path, document, table) : read_variable(copies, name, {});
      for (const std::string& given : document.keys_in(table)) document.take(given);
      Checksum checksum;
      for (const std::vector<double>& points : data.points) {
        if (points.size() < Table::fewest_points)
          throw ReadError(fmt::format("it has {}, and a cubic spline needs {}",
                                      format_count(std::ssize(points), "point"),
                                      Table::fewest_points));
        checksum.add(std::as_bytes(std::span(points)));
      }
      checksum.add(std::as_bytes(std::span(data.values)));
      tables.push_back({key, path, checksum.hexadecimal(),
                        std::make_shared<Table>(name, std::move(data.points), data.values)});
    } catch (const ReadError& error) {
      throw KeyError(key, fmt::format("cannot read {}: {}",
                                      (copies.empty() ? path : copies).string(), error.what()));
    }
  }
  return tables;
}

}  // namespace wigner::config
