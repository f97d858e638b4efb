#include "outputs/snapshot_reader.hpp"

#include <fmt/format.h>

#include <climits>
#include <limits>
#include <numeric>

#include "outputs/checkpoint.hpp"
#include "outputs/results_directory.hpp"
#include "support/text.hpp"

namespace wigner {
namespace {

constexpr Index most_cells_at_once = Index{1} << 22;

bool is_a_value(double value) { return std::isfinite(value); }

/// The same for P_X, p_x, px and p.
std::string plain_name(std::string_view name) {
  std::string plain = lower_case(name);
  std::erase(plain, '_');
  return plain == "p" ? "px" : plain;
}

/// The one of exactly this name, or else the only one in another spelling.
std::string variable_named(const Hdf5Reader& file, const std::string& name) {
  if (file.has(name)) return name;
  std::vector<std::string> alike = file.variables();
  std::erase_if(alike,
                [&](const std::string& other) { return plain_name(other) != plain_name(name); });
  if (alike.size() != 1) throw ReadError("it has no variable " + name);
  return alike.front();
}

}  // namespace

SnapshotReader::Encoding::Encoding(const Hdf5Reader& file, const std::string& variable)
    : missing(file.numbers(variable, "_FillValue")) {
  for (const double value : file.numbers(variable, "scale_factor")) scale = value;
  for (const double value : file.numbers(variable, "add_offset")) offset = value;
  if (missing.empty()) {
    // netCDF then takes a default for each type. HDF5's own default of 0 is data.
    constexpr double default_for_reals = 9.969209968386869e36;
    missing.push_back(default_for_reals);
    if (const double fill = file.fill_value(variable); fill != 0) missing.push_back(fill);
  }
  std::ranges::copy(file.numbers(variable, "missing_value"), std::back_inserter(missing));

  const auto [is_integer, bytes] = file.element(variable);
  if (!is_integer && bytes == sizeof(float)) {
    for (double& marker : missing) marker = static_cast<float>(marker);
  }
  if (const auto is_unsigned = file.text("_Unsigned", variable); is_unsigned && is_integer) {
    modulus = std::exp2(static_cast<double>(CHAR_BIT * bytes));
    least = lower_case(*is_unsigned) == "true" ? 0 : -modulus / 2;
  }
}

void SnapshotReader::Encoding::decode(std::vector<double>& values) const {
  for (const double marker : missing) std::ranges::replace(values, marker, NAN);
  if (modulus > 0) {
    for (double& value : values) value -= modulus * std::floor((value - least) / modulus);
  }
  for (double& value : values) value = scale * value + offset;
}

SnapshotReader::SnapshotReader(std::filesystem::path path, std::string key)
    : path_(std::move(path)), key_(std::move(key)) {
  if (starts_with(path_, "CDF")) {
    refuse(ReadError("it is a netCDF-3 file; save it as netCDF-4, as engine=\"h5netcdf\" does"));
  }
  try {
    file_ = std::make_unique<Hdf5Reader>(path_);
    variable_ = variable_named(*file_, "W");
  } catch (const ReadError& error) {
    refuse(ReadError(
        fmt::format("{}; name a snapshot, such as snapshots/w_000000.h5 in the results of a run",
                    error.what())));
  }
  try {
    hbar_ = file_->number("hbar");
    encoding_ = Encoding(*file_, variable_);
    if (file_->text(half_kick_label, variable_) && !file_->has_attribute("checkpoint")) {
      throw ReadError(
          "its W is that of a checkpoint, and half a kick ahead of its time; name checkpoint.h5 "
          "itself, or save it with all its attributes");
    }
    find_axes();
    for (const char* const name : {"snapshot_time", "time"}) {
      if (!file_->has(name) || file_->shape(name).size() > 1) continue;
      if (const auto times = file_->read_all(name); times.size() == 1) time_ = times.front();
    }
  } catch (const ReadError& error) {
    refuse(error);
  }
}

/// A dimension of length 1, such as the time, is no axis. One with no name has its usual place.
void SnapshotReader::find_axes() {
  const std::vector<Index> shape = file_->shape(variable_);
  std::vector<unsigned> dimensions;
  std::vector<std::string> names;
  for (unsigned dimension = 0; dimension < shape.size(); ++dimension) {
    if (shape[dimension] == 1) continue;
    dimensions.push_back(dimension);
    names.push_back(file_->dimension_name(variable_, dimension));
  }
  const std::vector<Axis> axes = dimensions.size() == 2
                                     ? std::vector{Axis::x, Axis::p_x}
                                     : std::vector(all_axes.begin(), all_axes.end());
  for (std::size_t place = 0; place < names.size(); ++place) {
    if (!names[place].empty()) continue;
    names[place] = names.size() == axes.size() ? name_of(axes[place]) : "?";
  }
  for (const Axis axis : axes) {
    const auto found = std::ranges::find(names, plain_name(name_of(axis)), plain_name);
    if (found == names.end() || names.size() != axes.size()) {
      throw ReadError(fmt::format(
          "its W has the dimensions ({}); it needs x, y, p_x and p_y, or x and p_x, at one time",
          format_list(names, "and")));
    }
    read_axis(axis, dimensions[found - names.begin()]);
  }
}

void SnapshotReader::read_axis(Axis axis, unsigned dimension) {
  const std::string name = variable_named(*file_, std::string(name_of(axis)));
  const Index points = file_->shape(variable_)[dimension];
  if (file_->shape(name) != std::vector{points}) {
    throw ReadError(fmt::format(
        "its {} does not fit the {} points that W has there; name the dimensions of W, or store "
        "them in the order (x, y, p_x, p_y)",
        name, points));
  }
  if (points < 2 || points > most_points) {
    throw ReadError(
        fmt::format("its {} has {} points, and not from 2 to {}", name, points, most_points));
  }
  std::vector<double> coordinates = file_->read_all(name);
  Encoding(*file_, name).decode(coordinates);
  dimension_of_[axis] = dimension;
  descends_[axis] = coordinates.front() > coordinates.back();
  if (descends_[axis]) std::ranges::reverse(coordinates);

  const double min = coordinates.front();
  const double spacing = (coordinates.back() - min) / static_cast<double>(points - 1);
  // They may have been stored in single precision.
  const double rounding =
      2 * std::numeric_limits<float>::epsilon() * std::max(-min, coordinates.back());
  for (Index j = 0; j < points; ++j) {
    const double offset = coordinates[j] - (min + static_cast<double>(j) * spacing);
    if (spacing > 0 && std::abs(offset) < std::min(rounding, spacing / 100)) continue;
    throw ReadError(fmt::format("its points of {} do not go in equal steps", name));
  }
  grid_[axis] = {min, coordinates.back() + spacing, points};
}

void SnapshotReader::load_slabs(Index first_x) {
  const Index x_points = grid_[Axis::x].points;
  first_x_ = first_x;
  slab_count_ =
      std::clamp<Index>(most_cells_at_once / (grid_.cells() / x_points), 1, x_points - first_x);

  std::vector<Index> count = file_->shape(variable_);
  std::vector<Index> start(count.size());
  const unsigned of_x = dimension_of_[Axis::x];
  count[of_x] = slab_count_;
  start[of_x] = descends_[Axis::x] ? x_points - first_x - slab_count_ : first_x;
  std::vector<double> stored = file_->read_box(variable_, start, count);
  encoding_.decode(stored);

  GridIndex extents = grid_.extents();
  extents[Axis::x] = slab_count_;
  GridIndex strides;
  Index origin = 0;
  for (const Axis axis : grid_.axes()) {
    strides[axis] = std::reduce(count.begin() + dimension_of_[axis] + 1, count.end(), Index{1},
                                std::multiplies{});
    if (!descends_[axis]) continue;
    origin += (extents[axis] - 1) * strides[axis];
    strides[axis] = -strides[axis];
  }
  slabs_.resize(stored.size());
  const Axis last = grid_.last_axis();
  for (Index cell = 0; cell < std::ssize(slabs_); cell += extents[last]) {
    const GridIndex index = unflatten(cell, extents);
    const Index source = std::inner_product(index.values.begin(), index.values.end(),
                                            strides.values.begin(), origin);
    for (Index j = 0; j < extents[last]; ++j) slabs_[cell + j] = stored[source + j * strides[last]];
  }
}

void SnapshotReader::read_slab(Index x, std::span<double> values) {
  try {
    if (x < first_x_ || x >= first_x_ + slab_count_) {
      load_slabs(x);
      if (!std::ranges::all_of(slabs_, is_a_value)) refuse_missing_cells();
    }
  } catch (const ReadError& error) {
    refuse(error);
  }
  std::ranges::copy_n(slabs_.begin() + (x - first_x_) * std::ssize(values), std::ssize(values),
                      values.begin());
}

void SnapshotReader::refuse_missing_cells() {
  const Index cells_in_a_slab = grid_.cells() / grid_[Axis::x].points;
  const Index in_slabs = std::ranges::find_if_not(slabs_, is_a_value) - slabs_.begin();
  const GridIndex index = unflatten(first_x_ * cells_in_a_slab + in_slabs, grid_.extents());
  std::vector<std::string> place;
  for (const Axis axis : grid_.axes()) {
    place.push_back(
        fmt::format("{} = {:.6g}", name_of(axis), grid_[axis].coordinates()[index[axis]]));
  }
  Index count = 0;
  for (Index x = first_x_; x < grid_[Axis::x].points; x += slab_count_) {
    load_slabs(x);
    count += std::ranges::count_if(slabs_, std::not_fn(is_a_value));
  }
  throw ReadError(fmt::format(
      "its W is missing (at its _FillValue) or not finite in {}, the first at {}; give them a "
      "value, as xarray's fillna(0) does",
      format_count(count, "cell"), format_list(place, "and")));
}

void SnapshotReader::refuse(const ReadError& error) const {
  throw KeyError(key_, fmt::format("cannot start from {}: {}", path_.string(), error.what()));
}

}  // namespace wigner
