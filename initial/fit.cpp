#include "initial/fit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/parallel.hpp"
#include "propagators/cpu/fftw_transform.hpp"

namespace wigner::initial {
namespace {

/// The lines of a projection along one of its two axes, and their spectra.
class Lines {
 public:
  Lines(const CellSums& sums, const std::array<Axis, 2>& axes, Axis along, const Grid& grid)
      : plane_(sums.planes[projection_of(axes[0], axes[1])]),
        length_(grid[along].points),
        count_(std::ssize(plane_) / length_),
        is_contiguous_(along == axes[1]),
        spectra_(count_ * modes()) {
    const cpu::FftwTransform<double> transform({&length_, 1}, 1);
    auto workspaces = for_each_thread([&] { return cpu::SheetBuffers<double>(length_, modes()); },
                                      threads_for(std::ssize(plane_)));
    parallel_for(count_, workspaces, [&](Index line, cpu::SheetBuffers<double>& work) {
      for (Index j = 0; j < length_; ++j) work.values.data()[j] = value(line, j);
      transform.forward(work.values.data(), work.spectrum.data());
      std::copy_n(work.spectrum.data(), modes(), &spectra_[line * modes()]);
    });
  }

  [[nodiscard]] Index modes() const { return length_ / 2 + 1; }
  [[nodiscard]] std::complex<double> mode(Index line, Index k) const {
    return spectra_[line * modes() + k];
  }

  /// The largest size of of_line(line) over all lines.
  template <class Function>
  [[nodiscard]] double largest(Function of_line) const {
    double most = 0;
    for (Index line = 0; line < count_; ++line) most = std::max(most, std::abs(of_line(line)));
    return most;
  }

  /// As a fraction of the peak.
  [[nodiscard]] double height_at_point(Index j) const {
    const auto [least, most] = std::ranges::minmax(plane_);
    return largest([&](Index line) { return value(line, j); }) / std::max(-least, most);
  }

  [[nodiscard]] double size_of_mode(Index k) const {
    return largest([&](Index line) { return mode(line, k); });
  }

 private:
  [[nodiscard]] double value(Index line, Index j) const {
    return plane_[is_contiguous_ ? line * length_ + j : j * count_ + line];
  }

  const std::vector<double>& plane_;
  Index length_;
  Index count_;
  bool is_contiguous_;
  std::vector<std::complex<double>> spectra_;
};

/// The greatest heights in any projection, as fractions of their peaks.
struct Outline {
  double first_point = 0;
  double last_point = 0;
  double last_mode = 0;  ///< The highest in the Fourier window. A state may lack the Nyquist mode.
};

Outline outline_along(Axis axis, const CellSums& sums, const Grid& grid) {
  const auto& [min, max, n, window] = grid[axis];
  Outline outline;
  for (const auto& axes : projections_with(axis, grid)) {
    const Lines lines(sums, axes, axis, grid);
    const double tail = std::max(lines.size_of_mode(grid[axis].last_mode()),
                                 window ? 0 : lines.size_of_mode(n / 2));
    outline = {std::max(outline.first_point, lines.height_at_point(0)),
               std::max(outline.last_point, lines.height_at_point(n - 1)),
               std::max(outline.last_mode, tail / lines.size_of_mode(0))};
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

std::vector<Warning> Misfit::warnings() const {
  std::vector<Warning> warnings;
  for (const Axis axis : grid_.axes()) {
    const AxisGrid& grid = grid_[axis];
    if (const auto& box = box_[axis]) {
      warnings.push_back(
          {small_box(axis),
           fmt::format("the box cuts off the initial state on {0}; widen grid.{0} to "
                       "about min = {1:.3g}, max = {2:.3g}",
                       name_of(axis), box->first, box->second)});
    }
    const std::optional<double>& wave = wave_[axis];
    if (!wave) continue;
    const double spacing = std::numbers::pi / *wave;
    const double points = std::ceil((grid.max - grid.min) / spacing);
    if (grid.conjugate_max) {
      warnings.push_back(
          {few_points(axis),
           fmt::format("the Fourier window of {0} is too narrow for the initial state; raise "
                       "grid.{0}.conjugate_max to about {1:.3g}, with at least {2:.5g} points",
                       name_of(axis), *wave, points)});
    } else {
      warnings.push_back(
          {few_points(axis),
           fmt::format(
               "the spacing {1:.3g} of {0} is too coarse for the initial state, which needs about "
               "{2:.3g}; raise grid.{0}.points to about {3:.5g}, or narrow grid.{0}",
               name_of(axis), grid.spacing(), spacing, points)});
    }
  }
  return warnings;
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
    const Outline worst = outline_along(axis, sums, grid);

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

void check_aliasing(Axis axis, const CellSums& sums, const CellSums& moved, double cells_moved,
                    const Grid& grid, Misfit& misfit) {
  const double turn_per_mode =
      2 * std::numbers::pi * cells_moved / static_cast<double>(grid[axis].points);
  for (const auto& axes : projections_with(axis, grid)) {
    const Lines here(sums, axes, axis, grid);
    const Lines there(moved, axes, axis, grid);
    const double peak = here.size_of_mode(0);
    for (Index k = 0; 2 * k < grid[axis].points; ++k) {
      const std::complex<double> turn = std::polar(1.0, turn_per_mode * static_cast<double>(k));
      const double alias =
          here.largest([&](Index line) { return there.mode(line, k) - turn * here.mode(line, k); });
      if (alias <= noticeable_height * peak) continue;
      // What shows as mode k lies at least at the mode n - k, and its tail beyond.
      misfit.needs_wave(axis, 3 * grid[axis].highest_wave());
      return;
    }
  }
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
