#include "observables/frames.hpp"
#include "report/low_pass.hpp"
#include "report/page.hpp"
#include "report/readers.hpp"
#include "report/thinning.hpp"

namespace wigner::report {
namespace {

constexpr Index most_frames = 201;
constexpr Index most_shown_cells = 1 << 20;  ///< In a frame. Two fit even if they are noise.
constexpr Index most_shown_points = 8192;    ///< On an axis, as a browser draws no larger picture.
constexpr int faintest_visible_level = top_level / 200;

/// Thins the longest axis until a frame fits.
PerAxis<Index> strides_for(const Grid& grid) {
  PerAxis<Index> strides{{1, 1, 1, 1}};
  const auto shown = [&](Axis axis) { return ceil_div(grid[axis].points, strides[axis]); };
  while (true) {
    Index cells = 0;
    for (const auto& [first, second] : projections_on(grid)) cells += shown(first) * shown(second);
    const Axis longest = std::ranges::max(all_axes, {}, shown);
    if (cells <= most_shown_cells && shown(longest) <= most_shown_points) return strides;
    ++strides[longest];
  }
}

FrameAxis shown_axis(Axis axis, const AxisGrid& grid, Index stride) {
  const auto points = static_cast<int>(ceil_div(grid.points, stride));
  return {.label = label_of(axis),
          .first = grid.min,
          .spacing = grid.spacing() * static_cast<double>(stride),
          .points = points,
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

class AnimationReader {
 public:
  AnimationReader(const Hdf5Reader& file, const Description& description)
      : file_(file), grid_(description.grid), strides_(strides_for(grid_)) {
    for (const Axis axis : grid_.axes()) {
      animation_.axes[axis] = shown_axis(axis, grid_[axis], strides_[axis]);
    }
    animation_.planes = planes_of(description);
  }

  Animation read() {
    // A few frames tell how many fit.
    constexpr Index sample = 5;
    const Index stored = file_.rows();
    read_frames(sample);
    for (Index most = std::min(most_frames, frames_that_fit());; --most) {
      read_frames(std::max<Index>(most, 2));
      if (frames_that_fit() >= std::ssize(animation_.frames) || most <= 2) break;
      most = frames_that_fit() + 1;
    }
    if (std::ssize(animation_.frames) < stored) {
      animation_.note =
          fmt::format("This shows {} of the {} frames. ", animation_.frames.size(), stored);
    }
    for (const Axis axis : grid_.axes()) {
      if (strides_[axis] == 1) continue;
      animation_.note +=
          fmt::format("Along {}, it leaves out fringes with a period under {:.2g}. ",
                      label_of(axis), filter_on(axis).shortest_period() * grid_[axis].spacing());
    }
    if (largest_loss_ > 1e-3) {
      animation_.note += fmt::format(
          "The state has such fringes, with up to {:.2g}% of ∫W²: see projections.h5 for them. ",
          100 * largest_loss_);
    }
    return animation_;
  }

 private:
  [[nodiscard]] Index frames_that_fit() const {
    double bytes = 0;
    for (const Frame& frame : animation_.frames) bytes += static_cast<double>(frame.levels.size());
    return static_cast<Index>(frame_budget_bytes / bytes *
                              static_cast<double>(animation_.frames.size()));
  }

  void read_frames(Index most) {
    animation_.frames.clear();
    for (const Index row : evenly_spaced(file_.rows(), most)) {
      Frame& frame = animation_.frames.emplace_back();
      file_.read("time", {row}, {&frame.time, 1});
      std::vector<std::int16_t> levels;
      for (const Plane& plane : animation_.planes) {
        frame.peaks.push_back(add_levels(plane, read_plane(plane, row), levels));
      }
      frame.levels = pack_levels(levels);
    }
  }

  [[nodiscard]] LowPass filter_on(Axis axis) const { return {grid_[axis].points, strides_[axis]}; }

  std::vector<double> read_plane(const Plane& plane, Index row) {
    const auto [first, second] = plane.axes;
    const Index width = animation_.axes[second].points;
    std::vector<double> shown(animation_.axes[first].points * width);
    if (strides_[first] == 1 && strides_[second] == 1) {
      file_.read(plane.name, {row}, shown);
      return shown;
    }
    const LowPass across_lines = filter_on(first);
    const LowPass along_line = filter_on(second);
    const Index length = grid_[second].points;
    const Index lines_at_once = ceil_div(most_shown_cells, length);  // About a chunk of the file.
    std::vector<double> lines;
    double square = 0;
    for (Index i = 0; i < grid_[first].points; ++i) {
      if (i % lines_at_once == 0) {
        lines.resize(std::min(lines_at_once, grid_[first].points - i) * length);
        file_.read(plane.name, {row, i}, lines);
        square += sum_of_squares(lines);
      }
      std::vector<double> line(width);
      for (Index j = 0; j < length; ++j) {
        const double value = lines[i % lines_at_once * length + j];
        along_line.spread(j, [&](Index kept, double weight) { line[kept] += weight * value; });
      }
      across_lines.spread(i, [&](Index kept, double weight) {
        for (Index j = 0; j < width; ++j) shown[kept * width + j] += weight * line[j];
      });
    }
    const auto cell = static_cast<double>(strides_[first] * strides_[second]);
    largest_loss_ = std::max(largest_loss_, 1 - cell * sum_of_squares(shown) / square);
    return shown;
  }

  /// Returns the peak.
  double add_levels(const Plane& plane, const std::vector<double>& values,
                    std::vector<std::int16_t>& levels) {
    double peak = 0;
    for (const double value : values) {
      if (!std::isfinite(value)) throw ReadError(fmt::format("its {} is not finite", plane.name));
      peak = std::max(peak, std::abs(value));
    }
    FrameAxis& first = animation_.axes[plane.axes[0]];
    FrameAxis& second = animation_.axes[plane.axes[1]];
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
  PerAxis<Index> strides_;
  double largest_loss_ = 0;  ///< The share of a plane's square that the filters have taken.
  Animation animation_;
};

}  // namespace

Animation read_animation(const Hdf5Reader& projections, const Description& description) {
  if (projections.rows() == 0) throw ReadError("it has no frames");
  return AnimationReader(projections, description).read();
}

}  // namespace wigner::report
