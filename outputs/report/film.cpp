#include "outputs/report/film.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "outputs/report/axes.hpp"
#include "outputs/report/packing.hpp"
#include "outputs/report/thinning.hpp"

namespace wigner::report {
namespace {

constexpr Index most_frames = 201;
constexpr Index most_shown_points = 512;
constexpr int faintest_visible_level = top_level / 200;

FrameAxis shown_axis(Axis axis, const AxisGrid& grid) {
  const auto block = static_cast<int>(parts_of(grid.points, most_shown_points));
  const auto points = static_cast<int>(grid.points / block);
  return {.label = label_of(axis),
          .first = grid.min + grid.spacing() * (block - 1) / 2,
          .spacing = grid.spacing() * block,
          .points = points,
          .block = block,
          .occupied = {points - 1, 0}};
}

/// A projection on two observables that commute is a probability density.
std::vector<Plane> planes_of(const Description& description) {
  std::vector<Plane> planes;
  for (const auto& [first, second] : projections_on(description.grid)) {
    const bool is_of_momenta = momentum_axes.contains(first);
    planes.push_back(
        {fmt::format("w_{}_{}", name_of(first), name_of(second)),
         {first, second},
         second == partner_of(first) || (is_of_momenta && description.hamiltonian.field != 0)});
  }
  return planes;
}

class FilmReader {
 public:
  FilmReader(const Hdf5Reader& file, const Description& description)
      : file_(file), grid_(description.grid) {
    for (const Axis axis : grid_.axes()) film_.axes[axis] = shown_axis(axis, grid_[axis]);
    film_.planes = planes_of(description);
  }

  Film read() {
    // A few frames tell how many fit.
    constexpr Index sample = 5;
    const Index stored = file_.rows();
    read_frames(sample);
    for (Index most = std::min(most_frames, frames_that_fit());; --most) {
      read_frames(std::max<Index>(most, 2));
      if (frames_that_fit() >= std::ssize(film_.frames) || most <= 2) break;
      most = frames_that_fit() + 1;
    }
    if (std::ssize(film_.frames) < stored) {
      film_.note = fmt::format("This shows {} of the {} frames. ", film_.frames.size(), stored);
    }
    for (const Axis axis : grid_.axes()) {
      if (film_.axes[axis].block == 1) continue;
      film_.note += fmt::format("Along {}, each value is the mean of {} points of the grid. ",
                                label_of(axis), film_.axes[axis].block);
    }
    return film_;
  }

 private:
  [[nodiscard]] Index frames_that_fit() const {
    double bytes = 0;
    for (const Frame& frame : film_.frames) bytes += static_cast<double>(frame.levels.size());
    return static_cast<Index>(frame_budget_bytes / bytes *
                              static_cast<double>(film_.frames.size()));
  }

  void read_frames(Index most) {
    film_.frames.clear();
    for (const Index row : evenly_spaced(file_.rows(), most)) {
      Frame& frame = film_.frames.emplace_back();
      file_.read("time", {row}, {&frame.time, 1});
      std::vector<std::int16_t> levels;
      for (const Plane& plane : film_.planes) {
        frame.peaks.push_back(add_levels(plane, read_plane(plane, row), levels));
      }
      frame.levels = pack_levels(levels);
    }
  }

  /// The means over blocks. A few points at the upper edge may be left over, and are dropped.
  [[nodiscard]] std::vector<double> read_plane(const Plane& plane, Index row) const {
    const FrameAxis& first = film_.axes[plane.axes[0]];
    const FrameAxis& second = film_.axes[plane.axes[1]];
    std::vector<double> means(first.points * second.points);
    if (first.block == 1 && second.block == 1) {
      file_.read(plane.name, {row}, means);
      return means;
    }
    const Index length = grid_[plane.axes[1]].points;
    const double weight = 1.0 / (first.block * second.block);
    std::vector<double> lines(first.block * length);
    for (Index i = 0; i < first.points; ++i) {
      file_.read(plane.name, {row, i * first.block}, lines);
      for (Index line = 0; line < first.block; ++line) {
        for (Index j = 0; j < second.points * second.block; ++j) {
          means[i * second.points + j / second.block] += weight * lines[line * length + j];
        }
      }
    }
    return means;
  }

  /// Returns the peak.
  double add_levels(const Plane& plane, const std::vector<double>& values,
                    std::vector<std::int16_t>& levels) {
    double peak = 0;
    for (const double value : values) {
      if (!std::isfinite(value)) throw ReadError(fmt::format("its {} is not finite", plane.name));
      peak = std::max(peak, std::abs(value));
    }
    FrameAxis& first = film_.axes[plane.axes[0]];
    FrameAxis& second = film_.axes[plane.axes[1]];
    const auto occupy = [](FrameAxis& axis, int point) {
      axis.occupied = {std::min(axis.occupied[0], point), std::max(axis.occupied[1], point)};
    };
    for (int i = 0; i < first.points; ++i) {
      for (int j = 0; j < second.points; ++j) {
        const double share = peak > 0 ? values[i * second.points + j] / peak : 0;
        levels.push_back(static_cast<std::int16_t>(std::lrint(top_level * share)));
        if (std::abs(levels.back()) < faintest_visible_level) continue;
        occupy(first, i);
        occupy(second, j);
      }
    }
    return peak;
  }

  const Hdf5Reader& file_;
  const Grid& grid_;
  Film film_;
};

}  // namespace

Film read_film(const Hdf5Reader& projections, const Description& description) {
  if (projections.rows() == 0) throw ReadError("it has no frames");
  return FilmReader(projections, description).read();
}

}  // namespace wigner::report
