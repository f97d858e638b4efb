#include "outputs/snapshot_reader.hpp"

#include <fmt/core.h>
#include <hdf5_hl.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "core/errors.hpp"
#include "outputs/hdf5_library.hpp"
#include "outputs/result_file.hpp"

namespace wigner {

using hdf5::Handle;

class SnapshotReader::File {
 public:
  File(std::filesystem::path path, std::string key)
      : path_(std::move(path)),
        key_(std::move(key)),
        file_(open_file()),
        w_(open_dataset("W")),
        shape_(shape_of(w_)) {}

  [[nodiscard]] std::optional<double> number(const char* attribute_name) const {
    if (check(H5Aexists(file_, attribute_name)) == 0) return std::nullopt;
    const Handle attribute(check(H5Aopen(file_, attribute_name, H5P_DEFAULT)), H5Aclose);
    const Handle space(check(H5Aget_space(attribute)), H5Sclose);
    if (check(H5Sget_simple_extent_npoints(space)) != 1) {
      refuse(fmt::format("its attribute {} is not one number", attribute_name));
    }
    double value = 0;
    check(H5Aread(attribute, H5T_NATIVE_DOUBLE, &value));
    return value;
  }

  [[nodiscard]] Grid read_grid() const {
    const std::size_t rank = shape_.size() - first_axis();
    if ((rank != 2 && rank != 4) || (has_time() && shape_.front() != 1)) refuse_shape();
    Grid grid;
    unsigned dimension = first_axis();
    for (const Axis axis : all_axes) {
      if (rank == 4 || axis == Axis::x || axis == Axis::p_x)
        grid[axis] = read_axis(axis, dimension++);
    }
    return grid;
  }

  void read_slab(Index x, std::span<double> values) const {
    std::vector<hsize_t> start(shape_.size());
    std::vector<hsize_t> block = shape_;
    start[first_axis()] = x;
    block[first_axis()] = 1;
    const Handle in_file(check(H5Dget_space(w_)), H5Sclose);
    check(
        H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr, block.data(), nullptr));
    const Handle in_memory(
        check(H5Screate_simple(static_cast<int>(block.size()), block.data(), nullptr)), H5Sclose);
    check(H5Dread(w_, H5T_NATIVE_DOUBLE, in_memory, in_file, H5P_DEFAULT, values.data()));
  }

  [[noreturn]] void refuse(std::string_view cause) const {
    throw KeyError(key_, fmt::format("cannot start from {}: {}", path_.string(), cause));
  }

 private:
  template <class Status>
  Status check(Status status) const {  // NOLINT(modernize-use-nodiscard)
    if (status < 0) refuse(hdf5::last_error());
    return status;
  }

  [[noreturn]] void refuse_shape() const {
    refuse(
        "its W does not have the dimensions (time, x, y, p_x, p_y) or (time, x, p_x), in this "
        "order and at one time");
  }

  [[noreturn]] void refuse_as_no_snapshot(std::string_view cause) const {
    refuse(fmt::format("{}; name a snapshot, such as snapshots/w_000000.h5 in the results of a run",
                       cause));
  }

  [[nodiscard]] bool has_time() const { return shape_.size() % 2 == 1; }
  [[nodiscard]] unsigned first_axis() const { return has_time() ? 1 : 0; }

  [[nodiscard]] Handle open_file() const {
    std::error_code error;
    if (!std::filesystem::is_regular_file(path_, error)) {
      refuse_as_no_snapshot(error ? error.message() : "it is not a file");
    }
    check(hdf5::start_library());
    // A snapshot never changes once it has its name, and some cluster file systems refuse locks.
    const Handle access(check(H5Pcreate(H5P_FILE_ACCESS)), H5Pclose);
    check(H5Pset_file_locking(access, false, true));
    const hid_t file = H5Fopen(path_.c_str(), H5F_ACC_RDONLY, access);
    if (file < 0)
      refuse_as_no_snapshot(fmt::format("HDF5 cannot open it ({})", hdf5::last_error()));
    return {file, H5Fclose};
  }

  [[nodiscard]] Handle open_dataset(const std::string& name) const {
    if (check(H5Lexists(file_, name.c_str(), H5P_DEFAULT)) == 0) {
      refuse_as_no_snapshot(fmt::format("it has no variable {}", name));
    }
    return {check(H5Dopen2(file_, name.c_str(), H5P_DEFAULT)), H5Dclose};
  }

  [[nodiscard]] std::vector<hsize_t> shape_of(hid_t dataset) const {
    const Handle space(check(H5Dget_space(dataset)), H5Sclose);
    std::vector<hsize_t> shape(check(H5Sget_simple_extent_ndims(space)));
    check(H5Sget_simple_extent_dims(space, shape.data(), nullptr));
    return shape;
  }

  [[nodiscard]] AxisGrid read_axis(Axis axis, unsigned dimension) const {
    const Handle scale = open_dataset(std::string(name_of(axis)));
    const bool is_labelled = check(H5DSget_num_scales(w_, dimension)) > 0;
    if (shape_of(scale) != std::vector{shape_[dimension]} ||
        (is_labelled && check(H5DSis_attached(w_, scale, dimension)) == 0)) {
      refuse_shape();
    }
    const auto points = static_cast<Index>(shape_[dimension]);
    if (points < 2 || points > most_points) {
      refuse(fmt::format("its {} has {} points, and not from 2 to {}", name_of(axis), points,
                         most_points));
    }
    std::vector<double> coordinates(points);
    check(H5Dread(scale, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, coordinates.data()));

    const double min = coordinates.front();
    const double spacing = (coordinates.back() - min) / static_cast<double>(points - 1);
    // They may have been stored in single precision.
    const double rounding =
        2 * std::numeric_limits<float>::epsilon() * std::max(-min, coordinates.back());
    for (Index j = 0; j < points; ++j) {
      const double offset = coordinates[j] - (min + static_cast<double>(j) * spacing);
      if (spacing > 0 && std::abs(offset) < std::min(rounding, spacing / 100)) continue;
      refuse(fmt::format("its points of {} do not rise in equal steps", name_of(axis)));
    }
    return {min, coordinates.back() + spacing, points};
  }

  std::filesystem::path path_;
  std::string key_;
  Handle file_;
  Handle w_;
  std::vector<hsize_t> shape_;
};

SnapshotReader::SnapshotReader(const std::filesystem::path& path, const std::string& key)
    : file_(std::make_unique<File>(path, key)) {
  if (const double version = file_->number("format_version").value_or(0);
      version > format_version) {
    file_->refuse(
        fmt::format("it has the format {}, and this program reads up to {}; use a newer wigner_sim",
                    version, format_version));
  }
  grid_ = file_->read_grid();
}

SnapshotReader::~SnapshotReader() = default;

std::optional<double> SnapshotReader::hbar() const { return file_->number("hbar"); }

void SnapshotReader::read_slab(Index x, std::span<double> values) const {
  file_->read_slab(x, values);
}

}  // namespace wigner
