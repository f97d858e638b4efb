#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/measurements.hpp"
#include "core/precision.hpp"
#include "hdf5/file.hpp"
#include "hdf5/reader.hpp"

namespace wigner {

/// What every result file says about the run that made it.
struct Provenance {
  std::string program_version;
  std::string config;
  std::string inputs;  ///< A line for each file that it reads: the key, a space and the checksum.
  double hbar = 1;
  std::string propagator;
  std::string precision;
  std::string device;
  std::map<std::string, double> numbers;  ///< The masses and the parameters. A sweep has none.
  std::string
      config_as_given{};  // NOLINT(readability-redundant-member-init): empty with no tolerance

  void write_to(Hdf5File& file) const {
    file.set_integer("format_version", format_version);
    file.set_label("program_version", program_version);
    file.set_text("config", config);
    if (!config_as_given.empty()) file.set_text("config_as_given", config_as_given);
    if (!inputs.empty()) file.set_text("inputs", inputs);
    file.set_real("hbar", hbar);
    for (const auto& [name, value] : numbers) file.set_real(name.c_str(), value);
    file.set_label("propagator", propagator);
    file.set_label("precision", precision);
    file.set_label("device", device);
  }
};

/// A file of quantities over time and some axes of the grid.
class ResultFile {
 public:
  /// `times` is a length, or Hdf5File::unlimited. The precision is that of the quantities.
  ResultFile(std::filesystem::path path, const Provenance& provenance, const Grid& grid,
             const std::vector<Quantity>& quantities, Index times,
             Precision precision = Precision::float64)
      : file_(std::move(path)), time_(file_.add_dimension("time", "time", times)) {
    provenance.write_to(file_);
    file_.set_label(time_, "axis", "T");

    PerAxis<Hdf5File::Dataset> dimension_of;
    if (std::ranges::any_of(quantities, [](const Quantity& q) { return !q.axes.empty(); })) {
      for (const Axis axis : grid.axes()) {
        const std::string name(name_of(axis));
        const std::string long_name =
            fmt::format("{} {}", position_axes.contains(axis) ? "position" : "momentum", name);
        dimension_of[axis] = file_.add_dimension(name, long_name, grid[axis].points);
        file_.write(dimension_of[axis], {0}, grid[axis].coordinates());
      }
    }
    using enum Hdf5File::Element;
    const Hdf5File::Element element = precision == Precision::float64 ? float64 : float32;
    for (const Quantity& quantity : quantities) {
      std::vector dimensions{time_};
      for (const Axis axis : quantity.axes) dimensions.push_back(dimension_of[axis]);
      variables_.push_back(
          file_.add_variable(quantity.name, quantity.long_name, dimensions, element));
    }
  }

  [[nodiscard]] Hdf5File& hdf5() { return file_; }
  [[nodiscard]] Hdf5File::Dataset variable(std::size_t quantity) const {
    return variables_[quantity];
  }

  /// Records may hold times alone, whose values follow by `write_part`.
  void append(const Records& records) {
    file_.write(time_, {rows_}, records.times);
    for (std::size_t quantity = 0; quantity < records.values.size(); ++quantity) {
      file_.write(variables_[quantity], {rows_}, records.values[quantity]);
    }
    rows_ += std::ssize(records.times);
  }

  /// Writes part of a quantity at the latest time, as Hdf5File::write does.
  void write_part(std::size_t quantity, std::vector<Index> start, std::span<const double> values) {
    start.insert(start.begin(), rows_ - 1);
    file_.write(variables_[quantity], start, values);
  }

 private:
  Hdf5File file_;
  Hdf5File::Dataset time_;
  std::vector<Hdf5File::Dataset> variables_;
  Index rows_ = 0;
};

}  // namespace wigner
