#include "initial/grid_check.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include "core/parallel.hpp"
#include "propagators/cpu/fftw_transform.hpp"

namespace wigner::initial {
namespace {

/// The lines of a projection along one of its two axes, and their spectra.
class Lines : ProjectedLines {
 public:
  Lines(const CellSums& sums, const std::array<Axis, 2>& axes, Axis along, const Grid& grid)
      : ProjectedLines(sums, axes, along, grid), spectra_(count * modes()) {
    const cpu::FftwTransform<double> transform({&length, 1}, 1);
    auto workspaces = for_each_thread([&] { return cpu::SliceBuffers<double>(length, modes()); },
                                      threads_for(std::ssize(values)));
    parallel_for(count, workspaces, [&](Index line, cpu::SliceBuffers<double>& work) {
      for (Index j = 0; j < length; ++j) work.values.data()[j] = at(line, j);
      transform.forward(work.values.data(), work.spectrum.data());
      std::copy_n(work.spectrum.data(), modes(), &spectra_[line * modes()]);
    });
  }

  [[nodiscard]] Index modes() const { return length / 2 + 1; }
  [[nodiscard]] std::complex<double> mode(Index line, Index k) const {
    return spectra_[line * modes() + k];
  }

  /// The largest size of of_line(line) over all lines.
  template <class Function>
  [[nodiscard]] double largest(Function of_line) const {
    double most = 0;
    for (Index line = 0; line < count; ++line) most = std::max(most, std::abs(of_line(line)));
    return most;
  }

  /// As a fraction of the peak.
  [[nodiscard]] double height_at_point(Index j) const {
    const auto [least, most] = std::ranges::minmax(values);
    return largest([&](Index line) { return at(line, j); }) / std::max(-least, most);
  }

  [[nodiscard]] double size_of_mode(Index k) const {
    return largest([&](Index line) { return mode(line, k); });
  }

 private:
  std::vector<std::complex<double>> spectra_;
};

/// The greatest heights in any projection, as fractions of their peaks.
struct EdgeHeights {
  double first_point = 0;
  double last_point = 0;
  double last_mode = 0;  ///< The highest in the Fourier window. A state may lack the Nyquist mode.
};

EdgeHeights edge_heights_along(Axis axis, const CellSums& sums, const Grid& grid) {
  const auto& [min, max, n, window, topology, part] = grid[axis];
  EdgeHeights heights;
  for (const auto& axes : projections_with(axis, grid)) {
    const Lines lines(sums, axes, axis, grid);
    const double tail = std::max(lines.size_of_mode(grid[axis].last_mode()),
                                 window ? 0 : lines.size_of_mode(n / 2));
    heights = {std::max(heights.first_point, lines.height_at_point(0)),
               std::max(heights.last_point, lines.height_at_point(n - 1)),
               std::max(heights.last_mode, tail / lines.size_of_mode(0))};
  }
  if (grid[axis].is_periodic()) heights.first_point = heights.last_point = 0;
  if (grid[axis].is_discrete()) heights.last_mode = 0;
  return heights;
}

/// By how much a Gaussian tail of this height must go on until it is negligible.
double stretch_for(double height) {
  constexpr double most = 3;
  if (height <= negligible_height) return 1;
  return height < 1 ? std::min(most, std::sqrt(std::log(negligible_height) / std::log(height)))
                    : most;
}

}  // namespace

void GridProblem::needs_box(Axis axis, double min, double max) {
  if (grid_[axis].is_periodic()) return;
  const auto [low, high] = box_[axis].value_or(std::pair{grid_[axis].min, grid_[axis].max});
  box_[axis] = {std::min(low, min), std::max(high, max)};
}

void GridProblem::needs_wave(Axis axis, double wave_number) {
  wave_[axis] = std::max(wave_[axis].value_or(0), wave_number);
}

bool GridProblem::lacks_box() const {
  return std::ranges::any_of(all_axes, [&](Axis axis) { return lacks_box(axis); });
}

std::vector<Finding> GridProblem::findings(std::string_view subject) const {
  std::vector<Finding> findings;
  for (const Axis axis : grid_.axes()) {
    if (const auto& box = box_[axis]) {
      findings.push_back({small_box(axis),
                          fmt::format("the box cuts off {} on {}", subject, name_of(axis)),
                          widen(grid_, axis, box->first, box->second)});
    }
    const std::optional<double>& wave = wave_[axis];
    if (!wave) continue;
    const std::string text =
        grid_[axis].conjugate_max
            ? fmt::format("the Fourier window of {} is too narrow for {}", name_of(axis), subject)
            : fmt::format("the spacing {:.3g} of {} is too coarse for {}, which needs about {:.3g}",
                          grid_[axis].spacing(), name_of(axis), subject, std::numbers::pi / *wave);
    findings.push_back({few_points(axis), text, refine(grid_, axis, *wave),
                        fmt::format(", or narrow grid.{}", name_of(axis))});
  }
  return findings;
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

GridProblem check_grid(const CellSums& sums, const Grid& grid, double height) {
  GridProblem problem(grid);
  for (const Axis axis : grid.axes()) {
    const EdgeHeights worst = edge_heights_along(axis, sums, grid);

    // A cut in the box rings in the spectrum, and the other way round. The larger is the cause.
    const double edge = std::max(worst.first_point, worst.last_point);
    if (std::max(edge, worst.last_mode) <= height) continue;
    if (worst.last_mode > edge) {
      problem.needs_wave(axis, grid[axis].highest_wave() * stretch_for(worst.last_mode));
      continue;
    }
    const Marginal marginal = marginal_of(axis, sums, grid);
    const double center = std::clamp(marginal.mean(), grid[axis].min, grid[axis].max);
    const double width = std::sqrt(std::abs(marginal.variance()));
    const auto further = [&](double distance, double height_there) {
      return (stretch_for(height_there) - 1) * std::max(distance, 3 * width);
    };
    problem.needs_box(axis, grid[axis].min - further(center - grid[axis].min, worst.first_point),
                      grid[axis].max + further(grid[axis].max - center, worst.last_point));
  }
  return problem;
}

void check_aliasing(Axis axis, const CellSums& sums, const CellSums& moved, double cells_moved,
                    const Grid& grid, double height, GridProblem& problem) {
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
      if (alias <= height * peak) continue;
      // What shows as mode k lies at least at the mode n - k, and its tail beyond.
      problem.needs_wave(axis, 3 * grid[axis].highest_wave());
      return;
    }
  }
}

void check_coherence(Axis axis, const Marginal& marginal, const Grid& grid, double hbar,
                     double height, GridProblem& problem) {
  // The probability of a distance is the share of the purity in its fringes: their height squared.
  const auto wave_at = [&](double share) {
    return marginal.distance_exceeded(share * share) / hbar;
  };
  const Axis partner = partner_of(axis);
  if (grid[axis].topology != Topology::open || wave_at(height) <= grid[partner].highest_wave())
    return;
  constexpr double above_rounding = 100 * negligible_height;
  problem.needs_wave(partner, wave_at(above_rounding) + marginal.axis.spacing() / hbar);
}

void normalise(State& state, double total) {
  state.scale(1 / (total * state.grid().cell_volume()));
}

double purity_of(const CellSums& sums, const Grid& grid, double hbar) {
  return planck_volume(grid, hbar) / grid.cell_volume() * (sums.square / sums.total / sums.total);
}

}  // namespace wigner::initial
