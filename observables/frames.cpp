#include "observables/frames.hpp"

#include <fmt/core.h>

#include <numbers>
#include <numeric>

namespace wigner {

std::vector<Quantity> frame_quantities() {
  std::vector<Quantity> quantities;
  quantities.reserve(projection_axes.size());
  for (const auto& [first, second] : projection_axes) {
    quantities.push_back({fmt::format("w_{}_{}", name_of(first), name_of(second)),
                          fmt::format("W projected on ({}, {})", name_of(first), name_of(second)),
                          {first, second}});
  }
  quantities.push_back({"negativity", "volume of the negative part of W, over the norm", {}});
  for (const auto& [index, q, p] : freedoms) {
    quantities.push_back({fmt::format("purity_{}", name_of(q)),
                          fmt::format("purity of the reduced state of {}", name_of(q)),
                          {}});
  }
  return quantities;
}

Records interpret_frame(CellSums sums, double time, const Grid& grid, double hbar) {
  const std::vector<double>& any_plane = sums.planes.front();
  const double total = std::accumulate(any_plane.begin(), any_plane.end(), 0.0);
  const double norm = total * grid.cell_volume();

  Records frame{.times = {time}, .values = {}};
  for (std::size_t i = 0; i < projection_axes.size(); ++i) {
    const auto [first, second] = projection_axes[i];
    const double summed_area =
        grid.cell_volume() / (grid[first].spacing() * grid[second].spacing());
    for (double& value : sums.planes[i]) value *= summed_area;
    frame.values.push_back(std::move(sums.planes[i]));
  }
  frame.values.push_back({sums.negative / total});

  // 2 pi hbar integral(w^2)/norm^2, for the reduced Wigner function w(q, p).
  for (const auto& [index, q, p] : freedoms) {
    const std::vector<double>& w = frame.values[projection_of(q, p)];
    const double square = std::inner_product(w.begin(), w.end(), w.begin(), 0.0) *
                          grid[q].spacing() * grid[p].spacing();
    frame.values.push_back({2 * std::numbers::pi * hbar * square / (norm * norm)});
  }
  return frame;
}

}  // namespace wigner
