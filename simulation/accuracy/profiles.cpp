#include <numbers>
#include <ranges>

#include "propagators/cpu/fftw_transform.hpp"
#include "simulation/accuracy/trial.hpp"

namespace wigner::accuracy {
namespace {

/// Raises the profile to that of the lines of a plane, whose points lie `stride` apart.
void add_lines(const std::vector<double>& plane, Index length, Index stride, Profile& profile) {
  const Index modes = length / 2 + 1;
  const cpu::FftwTransform<double> transform({&length, 1}, 1);
  const cpu::SliceBuffers<double> work(length, modes);
  std::vector<double> heights(length);
  std::vector<double> squares(modes);
  const auto [least, most] = std::ranges::minmax(plane);
  const double unit = 1 / std::max(-least, most);
  for (Index line = 0; line < std::ssize(plane) / length; ++line) {
    for (Index j = 0; j < length; ++j) {
      work.values.data()[j] = unit * plane[(stride == 1 ? line * length : line) + j * stride];
      heights[j] = std::max(heights[j], std::abs(work.values.data()[j]));
    }
    transform.forward(work.values.data(), work.spectrum.data());
    for (Index k = 0; k < modes; ++k)
      squares[k] = std::max(squares[k], std::norm(work.spectrum.data()[k]));
  }
  const double peak = std::ranges::max(squares);
  for (Index j = 0; j < length; ++j) profile.heights[j] = std::max(profile.heights[j], heights[j]);
  for (Index k = 0; k < std::ssize(profile.spectrum); ++k)
    profile.spectrum[k] = std::max(profile.spectrum[k], std::sqrt(squares[k] / peak));
}

/// How far from its first point a profile reaches the height, taken as exponential between points.
double points_below(double height, const auto& values) {
  const auto above = std::ranges::find_if(values, [=](double value) { return value > height; });
  if (above == values.begin() || above == values.end()) return 0;
  const double share =
      std::log(*above / height) / std::log(*above / std::max(above[-1], 1e-3 * height));
  return static_cast<double>(above - values.begin()) - share;
}

}  // namespace

PerAxis<Profile> profiles_of(const Records& frame, const Grid& grid) {
  PerAxis<Profile> profiles;
  for (const Axis axis : grid.axes()) {
    profiles[axis] = {std::vector<double>(grid[axis].points),
                      std::vector<double>(grid[axis].last_mode() + 1)};
  }
  const std::vector<std::array<Axis, 2>> planes = projections_on(grid);
  for (std::size_t plane = 0; plane < planes.size(); ++plane) {
    const auto [first, second] = planes[plane];
    add_lines(frame.values[plane], grid[first].points, grid[second].points, profiles[first]);
    add_lines(frame.values[plane], grid[second].points, 1, profiles[second]);
  }
  return profiles;
}

Interval Profile::span_above(double height, const AxisGrid& axis) const {
  const double last = axis.max - axis.spacing();
  return {axis.min + axis.spacing() * points_below(height, heights),
          last - axis.spacing() * points_below(height, std::views::reverse(heights))};
}

double Profile::wave_above(double height, const AxisGrid& axis) const {
  const double mode = static_cast<double>(spectrum.size() - 1) -
                      points_below(height, std::views::reverse(spectrum));
  return 2 * std::numbers::pi / axis.length() * mode;
}

}  // namespace wigner::accuracy
