#include "initial/fit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/parallel.hpp"
#include "propagators/cpu/fftw_transform.hpp"

namespace wigner::initial {
namespace {

/// The largest sizes over all lines along an axis, as fractions of their peaks.
struct Outline {
  double first_point = 0;
  double last_point = 0;
  double last_mode = 0;  ///< The highest in the Fourier window. A state may lack the Nyquist mode.
};

Outline outline_of(const std::vector<double>& plane, const AxisGrid& axis, bool is_contiguous) {
  const Index n = axis.points;
  const Index lines = std::ssize(plane) / n;
  const double lowest_wave = 2 * std::numbers::pi / (axis.max - axis.min);
  const Index last_mode =
      std::min((n - 1) / 2, static_cast<Index>(axis.highest_wave() / lowest_wave));

  struct Peaks {
    double value = 0;
    double mode = 0;
    Outline edges;
  };
  std::vector<Peaks> peaks(lines);
  const cpu::FftwTransform transform({&n, 1}, 1);
  auto workspaces = for_each_thread([&] { return cpu::SheetBuffers(n, n / 2 + 1); });
  parallel_for(lines, workspaces, [&](Index line, cpu::SheetBuffers& work) {
    Real* const values = work.values.data();
    Peaks& own = peaks[line];
    for (Index j = 0; j < n; ++j) {
      values[j] = plane[is_contiguous ? line * n + j : j * lines + line];
      own.value = std::max(own.value, std::abs(values[j]));
    }
    own.edges = {std::abs(values[0]), std::abs(values[n - 1]), 0};
    transform.forward(values, work.spectrum.data());
    own.mode = std::abs(work.spectrum.data()[0]);
    for (Index k = last_mode; k <= (axis.conjugate_max ? last_mode : n / 2); ++k) {
      own.edges.last_mode = std::max(own.edges.last_mode, std::abs(work.spectrum.data()[k]));
    }
  });

  const double highest_value = std::ranges::max(peaks, {}, &Peaks::value).value;
  const double highest_mode = std::ranges::max(peaks, {}, &Peaks::mode).mode;
  Outline outline;
  for (const Peaks& line : peaks) {
    outline.first_point = std::max(outline.first_point, line.edges.first_point / highest_value);
    outline.last_point = std::max(outline.last_point, line.edges.last_point / highest_value);
    outline.last_mode = std::max(outline.last_mode, line.edges.last_mode / highest_mode);
  }
  return outline;
}

/// By how much a Gaussian tail of this height must go on until it is negligible.
double stretch_for(double height) {
  constexpr double most = 3;
  if (height <= negligible_height) return 1;
  return height < 1 ? std::min(most, std::sqrt(std::log(negligible_height) / std::log(height)))
                    : most;
}

}  // namespace

void Misfit::needs_box(Axis axis, double min, double max) {
  const auto [low, high] = box_[axis].value_or(std::pair{grid_[axis].min, grid_[axis].max});
  box_[axis] = {std::min(low, min), std::max(high, max)};
}

void Misfit::needs_wave(Axis axis, double wave_number) {
  wave_[axis] = std::max(wave_[axis].value_or(0), wave_number);
}

bool Misfit::lacks_box() const {
  return std::ranges::any_of(all_axes, [&](Axis axis) { return lacks_box(axis); });
}

std::vector<std::string> Misfit::messages() const {
  std::vector<std::string> texts;
  for (const Axis axis : grid_.axes()) {
    const AxisGrid& grid = grid_[axis];
    if (const auto& box = box_[axis]) {
      texts.push_back(
          fmt::format("the box cuts off the initial state on {0}; widen grid.{0} to "
                      "about min = {1:.3g}, max = {2:.3g}",
                      name_of(axis), box->first, box->second));
    }
    const std::optional<double>& wave = wave_[axis];
    if (!wave) continue;
    const double spacing = std::numbers::pi / *wave;
    const double points = std::ceil((grid.max - grid.min) / spacing);
    if (grid.conjugate_max) {
      texts.push_back(
          fmt::format("the Fourier window of {0} is too narrow for the initial state; raise "
                      "grid.{0}.conjugate_max to about {1:.3g}, with at least {2:.5g} points",
                      name_of(axis), *wave, points));
    } else {
      texts.push_back(fmt::format(
          "the spacing {1:.3g} of {0} is too coarse for the initial state, which needs about "
          "{2:.3g}; raise grid.{0}.points to about {3:.5g}, or narrow grid.{0}",
          name_of(axis), grid.spacing(), spacing, points));
    }
  }
  return texts;
}

double Marginal::mean() const {
  const std::vector<double> points = axis.coordinates();
  return std::inner_product(weights.begin(), weights.end(), points.begin(), 0.0) /
         std::accumulate(weights.begin(), weights.end(), 0.0);
}

double Marginal::variance() const {
  const double center = mean();
  std::vector<double> squares = axis.coordinates();
  for (double& value : squares) value = (value - center) * (value - center);
  return std::inner_product(weights.begin(), weights.end(), squares.begin(), 0.0) /
         std::accumulate(weights.begin(), weights.end(), 0.0);
}

double Marginal::distance_exceeded(double probability) const {
  const Index n = axis.points;
  std::vector<double> from_here_on(n + 1);
  for (Index j = n - 1; j >= 0; --j)
    from_here_on[j] = from_here_on[j + 1] + std::max(0.0, weights[j]);
  const auto chance_of_at_least = [&](Index cells) {
    double sum = 0;
    for (Index j = 0; j + cells < n; ++j) {
      sum +=
          std::max(0.0, weights[j]) / from_here_on[0] * (from_here_on[j + cells] / from_here_on[0]);
    }
    return 2 * sum;
  };
  Index likely = 0;
  for (Index unlikely = n; unlikely - likely > 1;) {
    const Index middle = (likely + unlikely) / 2;
    (chance_of_at_least(middle) > probability ? likely : unlikely) = middle;
  }
  return static_cast<double>(likely) * axis.spacing();
}

Marginal marginal_of(Axis axis, const CellSums& sums, const Grid& grid) {
  const Axis q = std::min(axis, partner_of(axis));
  const Axis p = partner_of(q);
  const std::vector<double>& plane = sums.planes[projection_of(q, p)];
  Marginal marginal{grid[axis], std::vector<double>(grid[axis].points)};
  for (Index row = 0; row < grid[q].points; ++row) {
    for (Index column = 0; column < grid[p].points; ++column) {
      marginal.weights[axis == q ? row : column] += plane[row * grid[p].points + column];
    }
  }
  return marginal;
}

Misfit find_misfit(const CellSums& sums, const Grid& grid, double height) {
  Misfit misfit(grid);
  for (const Axis axis : grid.axes()) {
    Outline worst;
    for (const auto& [first, second] : projections_on(grid)) {
      if (axis != first && axis != second) continue;
      const Outline outline =
          outline_of(sums.planes[projection_of(first, second)], grid[axis], axis == second);
      worst = {std::max(worst.first_point, outline.first_point),
               std::max(worst.last_point, outline.last_point),
               std::max(worst.last_mode, outline.last_mode)};
    }

    // A cut in the box rings in the spectrum, and one in the spectrum rings in the box. The larger
    // of the two is the cause.
    const double edge = std::max(worst.first_point, worst.last_point);
    if (std::max(edge, worst.last_mode) <= height) continue;
    if (worst.last_mode > edge) {
      misfit.needs_wave(axis, grid[axis].highest_wave() * stretch_for(worst.last_mode));
      continue;
    }
    const Marginal marginal = marginal_of(axis, sums, grid);
    const double center = std::clamp(marginal.mean(), grid[axis].min, grid[axis].max);
    const double width = std::sqrt(std::abs(marginal.variance()));
    const auto further = [&](double distance, double height_there) {
      return (stretch_for(height_there) - 1) * std::max(distance, 3 * width);
    };
    misfit.needs_box(axis, grid[axis].min - further(center - grid[axis].min, worst.first_point),
                     grid[axis].max + further(grid[axis].max - center, worst.last_point));
  }
  return misfit;
}

void check_coherence(Axis axis, const Marginal& marginal, const Grid& grid, double hbar,
                     Misfit& misfit) {
  // The probability of a distance is the share of the purity in its fringes: their height squared.
  const auto wave_at = [&](double height) {
    return marginal.distance_exceeded(height * height) / hbar;
  };
  const Axis partner = partner_of(axis);
  if (wave_at(noticeable_height) <= grid[partner].highest_wave()) return;
  constexpr double above_rounding = 100 * negligible_height;
  misfit.needs_wave(partner, wave_at(above_rounding) + marginal.axis.spacing() / hbar);
}

void normalise(State& state, double total) {
  state.scale(1 / (total * state.grid().cell_volume()));
}

double purity_of(const CellSums& sums, const Grid& grid, double hbar) {
  return planck_volume(grid, hbar) / grid.cell_volume() * (sums.square / sums.total / sums.total);
}

}  // namespace wigner::initial
