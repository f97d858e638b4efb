#include "outputs/snapshot_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "core/errors.hpp"

namespace wigner {
namespace {

constexpr const char* wrong_shape =
    "its W does not have the dimensions (time, x, y, p_x, p_y) or (time, x, p_x), in this order "
    "and at one time";

std::unique_ptr<Hdf5Reader> open_snapshot(const std::filesystem::path& path) {
  try {
    auto file = std::make_unique<Hdf5Reader>(path);
    if (!file->has("W")) throw ReadError("it has no variable W");
    return file;
  } catch (const ReadError& error) {
    throw ReadError(
        fmt::format("{}; name a snapshot, such as snapshots/w_000000.h5 in the results of a run",
                    error.what()));
  }
}

AxisGrid read_axis(const Hdf5Reader& file, Axis axis, unsigned dimension) {
  const std::string name(name_of(axis));
  const Index points = file.shape("W")[dimension];
  if (file.shape(name) != std::vector{points} || !file.may_be_scale_of(name, "W", dimension)) {
    throw ReadError(wrong_shape);
  }
  if (points < 2 || points > most_points) {
    throw ReadError(
        fmt::format("its {} has {} points, and not from 2 to {}", name, points, most_points));
  }
  std::vector<double> coordinates(points);
  file.read(name, {0}, coordinates);

  const double min = coordinates.front();
  const double spacing = (coordinates.back() - min) / static_cast<double>(points - 1);
  // They may have been stored in single precision.
  const double rounding =
      2 * std::numeric_limits<float>::epsilon() * std::max(-min, coordinates.back());
  for (Index j = 0; j < points; ++j) {
    const double offset = coordinates[j] - (min + static_cast<double>(j) * spacing);
    if (spacing > 0 && std::abs(offset) < std::min(rounding, spacing / 100)) continue;
    throw ReadError(fmt::format("its points of {} do not rise in equal steps", name));
  }
  return {min, coordinates.back() + spacing, points};
}

}  // namespace

SnapshotReader::SnapshotReader(std::filesystem::path path, std::string key)
    : path_(std::move(path)), key_(std::move(key)) {
  try {
    file_ = open_snapshot(path_);
    hbar_ = file_->number("hbar");
    const std::vector<Index> shape = file_->shape("W");
    has_time_ = shape.size() % 2 == 1;
    unsigned dimension = has_time_ ? 1 : 0;
    const std::size_t rank = shape.size() - dimension;
    if ((rank != 2 && rank != 4) || (has_time_ && shape.front() != 1)) throw ReadError(wrong_shape);
    for (const Axis axis : all_axes) {
      if (rank == 4 || axis == Axis::x || axis == Axis::p_x) {
        grid_[axis] = read_axis(*file_, axis, dimension++);
      }
    }
  } catch (const ReadError& error) {
    refuse(error);
  }
}

void SnapshotReader::read_slab(Index x, std::span<double> values) const {
  try {
    file_->read("W", has_time_ ? std::vector<Index>{0, x} : std::vector{x}, values);
  } catch (const ReadError& error) {
    refuse(error);
  }
}

void SnapshotReader::refuse(const ReadError& error) const {
  throw KeyError(key_, fmt::format("cannot start from {}: {}", path_.string(), error.what()));
}

}  // namespace wigner
