#include <numbers>
#include <ranges>

#include "propagators/cpu/fftw_transform.hpp"
#include "simulation/accuracy/trial.hpp"

namespace wigner::accuracy {
namespace {

/// By value, so that a loop of these vectorises.
double larger(double a, double b) { return a < b ? b : a; }

/// Raises the profile to that of the lines of a plane, whose points lie `stride` apart. `unit` is
/// the inverse of its peak.
void add_lines(const std::vector<double>& plane, double unit, Index length, Index stride,
               Profile& profile) {
  constexpr Index batch = 8;
  const Index modes = length / 2 + 1;
  const Index lines = std::ssize(plane) / length;
  const cpu::FftwTransform<double> transform({&length, 1}, batch);
  const cpu::SliceBuffers<double> work(batch * length, batch * modes);
  double* const heights = profile.heights.data();
  std::vector<double> squares(modes);
  for (Index first = 0; first < lines; first += batch) {
    for (Index i = 0; i < batch; ++i) {
      const Index line = std::min(first + i, lines - 1);
      const double* const from = plane.data() + (stride == 1 ? line * length : line);
      double* const to = work.values.data() + i * length;
      for (Index j = 0; j < length; ++j) to[j] = unit * from[j * stride];
      for (Index j = 0; j < length; ++j) heights[j] = larger(heights[j], std::abs(to[j]));
    }
    transform.forward(work.values.data(), work.spectrum.data());
    for (Index i = 0; i < batch; ++i) {
      const std::complex<double>* const line = work.spectrum.data() + i * modes;
      for (Index k = 0; k < modes; ++k) {
        squares[k] =
            larger(squares[k], line[k].real() * line[k].real() + line[k].imag() * line[k].imag());
      }
    }
  }
  const double peak = std::ranges::max(squares);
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
    double peak = 0;
    for (const double value : frame.values[plane]) peak = larger(peak, std::abs(value));
    add_lines(frame.values[plane], 1 / peak, grid[first].points, grid[second].points,
              profiles[first]);
    add_lines(frame.values[plane], 1 / peak, grid[second].points, 1, profiles[second]);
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
