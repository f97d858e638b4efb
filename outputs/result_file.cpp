#include "outputs/result_file.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace wigner {

void Provenance::write_to(Hdf5File& file) const {
  file.set_integer("format_version", format_version);
  file.set_label("program_version", program_version);
  file.set_text("config", config);
  if (!inputs.empty()) file.set_text("inputs", inputs);
  file.set_real("hbar", hbar);
  for (std::size_t i = 0; i < masses.size(); ++i)
    file.set_real(i == 0 ? "mass_x" : "mass_y", masses[i]);
  file.set_label("propagator", propagator);
  file.set_label("precision", precision);
  file.set_label("device", device);
}

ResultFile::ResultFile(std::filesystem::path path, const Provenance& provenance, const Grid& grid,
                       const std::vector<Quantity>& quantities, Index times, Precision precision)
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

void ResultFile::append(const Records& records) {
  file_.write(time_, {rows_}, records.times);
  for (std::size_t quantity = 0; quantity < records.values.size(); ++quantity) {
    file_.write(variables_[quantity], {rows_}, records.values[quantity]);
  }
  rows_ += std::ssize(records.times);
}

void ResultFile::write_part(std::size_t quantity, std::vector<Index> start,
                            std::span<const double> values) {
  start.insert(start.begin(), rows_ - 1);
  file_.write(variables_[quantity], start, values);
}

}  // namespace wigner
