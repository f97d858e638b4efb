#include "propagators/propagator.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace wigner {

Index marginal_cells(const Grid& grid) {
  return grid.cells() / std::min(grid[Axis::x].points, grid[Axis::y].points);
}

std::vector<Sums> Propagator::advance(Step last, Step every, Landing landing) {
  const Scheme& scheme = problem_.scheme;
  const Timeline& timeline = scheme.timeline;
  if (last <= step_ || last > timeline.steps) throw std::logic_error("no such step lies ahead");

  if (landing_ == Landing::whole_step) kick(timeline.time(step_), {.open = true});
  std::vector<Step> recorded;
  while (step_ < last) {
    for (std::size_t stage = 0; stage < scheme.inner.size(); ++stage) {
      apply_inner(stage, timeline.time(step_));
    }
    ++step_;
    const Kick parts{.close = true,
                     .record = step_ % every == 0 || step_ == timeline.steps,
                     .open = step_ < last || landing == Landing::in_flight};
    kick(timeline.time(step_), parts);
    if (parts.record) recorded.push_back(step_);
  }
  landing_ = landing;
  return collect(recorded);
}

void Propagator::kick_around_record(double time, Kick parts) {
  if (parts.close) kick(time, {.close = true});
  record_sums(time);
  if (parts.open) kick(time, {.open = true});
}

std::vector<Sums> Propagator::collect(std::span<const Step> steps) {
  const std::vector<double> records = take_records();
  const std::size_t terms = problem_.probes.terms.size();
  std::vector<Sums> sums;
  sums.reserve(steps.size());
  for (const Step step : steps) {
    const auto record = std::span(records).subspan(sums.size() * terms, terms);
    sums.push_back(problem_.probes.assemble(step, record, problem_.grid.cell_volume()));
  }
  return sums;
}

void Propagator::fill(const Expression& w) {
  require_whole_step();
  fill_state(w);
}

void Propagator::write(Index first_cell, std::span<const Real> values) {
  require_cells(first_cell, values.size());
  write_cells(first_cell, values);
}

void Propagator::read(Index first_cell, std::span<Real> values) {
  require_cells(first_cell, values.size());
  read_cells(first_cell, values);
}

Sums Propagator::measure() {
  require_whole_step();
  record_sums(problem_.scheme.timeline.time(step_));
  return collect({&step_, 1}).front();
}

CellSums Propagator::project() {
  require_whole_step();
  CellSums sums;
  const auto plane = [&](Axis first, Axis second) -> std::vector<double>& {
    return sums.planes[projection_of(first, second)];
  };
  const auto [x_points, y_points, rows, columns] = problem_.grid.extents().values;

  const std::vector<double> by_plane = sum_planes();
  const auto negative_parts = by_plane.begin() + x_points * y_points;
  plane(Axis::x, Axis::y).assign(by_plane.begin(), negative_parts);
  sums.negative = std::accumulate(negative_parts, by_plane.end(), 0.0);

  form_marginal({x_points, y_points, rows * columns});  // Over y.
  plane(Axis::x, Axis::p_x) = sum_marginal({x_points * rows, columns, 1});
  plane(Axis::x, Axis::p_y) = sum_marginal({x_points, rows, columns});
  plane(Axis::p_x, Axis::p_y) = sum_marginal({1, x_points, rows * columns});

  form_marginal({1, x_points, y_points * rows * columns});  // Over x.
  plane(Axis::y, Axis::p_x) = sum_marginal({y_points * rows, columns, 1});
  plane(Axis::y, Axis::p_y) = sum_marginal({y_points, rows, columns});
  return sums;
}

void Propagator::require_whole_step() const {
  if (landing_ != Landing::whole_step) throw std::logic_error("the state is half a kick ahead");
}

void Propagator::require_cells(Index first_cell, std::size_t count) const {
  require_whole_step();
  if (first_cell < 0 || first_cell + static_cast<Index>(count) > problem_.grid.cells()) {
    throw std::logic_error("these cells lie outside the grid");
  }
}

}  // namespace wigner
