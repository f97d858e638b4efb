#include "observables/frames.hpp"

#include <fmt/format.h>

namespace wigner {

std::vector<Quantity> frame_quantities(const Description& description) {
  const Grid& grid = description.grid;
  std::vector<Quantity> quantities;
  for (const auto& [first, second] : projections_on(grid)) {
    quantities.push_back({fmt::format("w_{}_{}", name_of(first), name_of(second)),
                          fmt::format("W projected on ({}, {})", name_of(first), name_of(second)),
                          {first, second}});
  }
  quantities.push_back({"negativity", "volume of the negative part of W, over the norm", {}});
  for (const auto& [index, q, p] : grid.freedoms()) {
    if (!has_purity(grid, {index, q, p})) continue;
    quantities.push_back({fmt::format("purity_{}", name_of(q)),
                          fmt::format("purity of the reduced state of {}", name_of(q)),
                          {}});
  }
  for (const Axis axis : grid.axes()) {
    quantities.push_back({edge_weight_name(axis),
                          fmt::format("share of the weight at the edges of {}", name_of(axis)),
                          {}});
  }
  for (const Axis axis : grid.axes()) {
    quantities.push_back({spectral_tail_name(axis),
                          fmt::format("relative size of the highest mode along {}", name_of(axis)),
                          {}});
  }
  if (description.mean_field) {
    quantities.push_back({"mean_field", "potential of the mean field", {Axis::x}});
    if (grid.has(Axis::y)) quantities.back().axes.push_back(Axis::y);
  }
  return quantities;
}

std::vector<double> density_in(const Records& frame, const Grid& grid) {
  const std::vector<double>& first = frame.values.front();
  if (grid.has(Axis::y)) return first;
  std::vector<double> density(grid[Axis::x].points);
  for (std::size_t cell = 0; cell < first.size(); ++cell)
    density[cell / grid[Axis::p_x].points] += first[cell] * grid[Axis::p_x].spacing();
  return density;
}

Records interpret_frame(CellSums sums, const PerAxis<double>& spectral_tails, double time,
                        const Description& description) {
  const Grid& grid = description.grid;
  const PerAxis<double> at_the_edges = edge_weights(sums, grid);
  const double norm = sums.total * grid.cell_volume();
  for (const auto& [first, second] : projections_on(grid)) {
    const double summed_area =
        grid.cell_volume() / (grid[first].spacing() * grid[second].spacing());
    if (!grid.has(Axis::y)) break;
    for (double& value : sums.planes[projection_of(first, second)]) value *= summed_area;
  }

  // 2 pi hbar integral(w^2)/norm^2, for the reduced Wigner function w(q, p).
  Pair purities{};
  for (const auto& [index, q, p] : grid.freedoms()) {
    const std::vector<double>& w = sums.planes[projection_of(q, p)];
    const double square = (grid.has(Axis::y) ? sum_of_squares(w) : sums.square) *
                          grid[q].spacing() * grid[p].spacing();
    purities[index] =
        planck_area(grid, {index, q, p}, description.hamiltonian.hbar) * square / (norm * norm);
  }

  Records frame{.times = {time}, .values = {}};
  for (const auto& [first, second] : projections_on(grid)) {
    frame.values.push_back(std::move(sums.planes[projection_of(first, second)]));
  }
  frame.values.push_back({sums.negative / sums.total});
  for (const DegreeOfFreedom& freedom : grid.freedoms()) {
    if (has_purity(grid, freedom)) frame.values.push_back({purities[freedom.index]});
  }
  for (const Axis axis : grid.axes()) frame.values.push_back({at_the_edges[axis]});
  for (const Axis axis : grid.axes()) frame.values.push_back({spectral_tails[axis]});
  return frame;
}

}  // namespace wigner
