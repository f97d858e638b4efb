#include "simulation/accuracy/trial.hpp"

#include <numeric>

#include "observables/frames.hpp"
#include "physics/preparation.hpp"
#include "propagators/resampling.hpp"

namespace wigner::accuracy {
namespace {

constexpr Step most_rows = 4096;
constexpr double samples_in_a_run = 8;

void keep_larger(std::vector<double>& kept, const std::vector<double>& values) {
  kept.resize(std::max(kept.size(), values.size()));
  for (std::size_t i = 0; i < values.size(); ++i) kept[i] = std::max(kept[i], values[i]);
}

std::vector<double> points_across(const Profile& profile, const AxisGrid& axis, Index most) {
  const std::vector<double> all = axis.coordinates();
  const auto [least, highest] = profile.span_above(1e-3, axis);
  const Index first = std::ranges::lower_bound(all, least - axis.spacing()) - all.begin();
  const Index count = std::ranges::upper_bound(all, highest + axis.spacing()) - all.begin() - first;
  const Index kept = std::min(count, most);
  std::vector<double> points(kept);
  for (Index i = 0; i < kept; ++i) points[i] = all[first + (2 * i + 1) * count / (2 * kept)];
  return points;
}

/// (rows, n) times the transpose of (columns, n), as (columns, rows).
std::vector<double> contracted(const std::vector<double>& a, const std::vector<double>& b,
                               Index n) {
  const Index rows = std::ssize(a) / n;
  std::vector<double> result(rows * (std::ssize(b) / n));
  for (Index i = 0; i < std::ssize(result); ++i) {
    const auto row = a.begin() + i % rows * n;
    result[i] = std::transform_reduce(row, row + n, b.begin() + i / rows * n, 0.0);
  }
  return result;
}

}  // namespace

double edge_height(const Description& description) {
  // The tails that a jump makes fall so slowly that they leave no room for a margin.
  return tolerance_of_grid(description) /
         (prepared(description).preparation.has_smoothed_jumps ? 2 : 12);
}

double interval_of_rows(const Description& main) {
  const Step stride = std::lcm<Step>(main.observables.every, 2);
  return main.timeline.step_size *
         static_cast<double>(stride * ceil_div(main.timeline.steps, stride * most_rows));
}

bool is_mendable(const Finding& finding) {
  return std::ranges::any_of(all_axes, [&](Axis axis) {
    return finding.cause == small_box(axis) || finding.cause == few_points(axis);
  });
}

Ending Trial::run(Simulation& simulation) const {
  if (has_given_up()) return Ending::stopped;
  if (reference == nullptr) return simulation.advance(description.timeline.end);
  for (const Sample& wanted : reference->samples) {
    if (!description.timeline.is_later(wanted.time, simulation.time())) continue;
    if (const Ending ending = simulation.advance(wanted.time); ending != Ending::finished)
      return ending;
  }
  return Ending::finished;
}

void Trial::on_setup(const Setup& setup) {
  edge_height_ = edge_height(setup.stepped);
  probes_ = setup.series.probes();
  probes_.resize(setup.series.quantities().size());
  first_custom_ = setup.series.probes().size() - description.observables.custom.size();
  for (const auto& [key, name, later, earlier] : setup.stepped.observables.correlations) {
    for (const ComplexExpression& f : {later, earlier})
      probes_.push_back(compose(Operation::hypot, {f.re, f.im}));
  }
  potential_ = setup.stepped.hamiltonian.potential;
}

void Trial::on_finding(const Finding& finding) {
  findings.push_back(finding);
  if (is_mendable(finding)) measured.faults.push_back(finding.cause);
}

bool Trial::is_a_multiple(double time, double interval) const {
  const Timeline& timeline = description.timeline;
  return !timeline.is_later(timeline.end, time) ||
         std::abs(std::remainder(time - timeline.start, interval)) < 1e-3 * timeline.step_size;
}

void Trial::on_rows(const Records& rows) {
  if (role == Role::pilot || !description.accuracy.tolerance) return;
  measured.rows.values.resize(rows.values.size());
  measured.scales.resize(std::max(measured.scales.size(), rows.values.size()));
  for (std::size_t row = 0; row < rows.times.size(); ++row) {
    const bool is_kept = is_a_multiple(rows.times[row], row_interval);
    if (is_kept) measured.rows.times.push_back(rows.times[row]);
    for (std::size_t series = 0; series < rows.values.size(); ++series) {
      const double value = rows.values[series][row];
      if (is_kept) measured.rows.values[series].push_back(value);
      if (std::isfinite(value))
        measured.scales[series] = std::max(measured.scales[series], std::abs(value));
    }
    if (has_purity(description.grid))
      measured.highest_purity = std::max(measured.highest_purity, rows.values.back()[row]);
  }
}

void Trial::on_frame(const Records& frame) {
  if (!description.accuracy.tolerance) return;
  const double time = frame.times.front();
  const Timeline& timeline = description.timeline;
  if (role == Role::companion) {
    sample(frame, {});
    return;
  }
  const double since = measured.samples.empty() ? HUGE_VAL : time - measured.samples.back().time;
  const bool is_sampled =
      role == Role::main && (!timeline.is_later(timeline.end, time) ||
                             (since >= 0.999 * timeline.duration() / samples_in_a_run &&
                              is_a_multiple(time, 2 * timeline.step_size)));
  measured.last_time = time;
  if (measured.faults.empty() || time == timeline.start) measured.first_fault_time = time;
  if (role == Role::main && !is_sampled && measured.faults.empty()) return;

  const PerAxis<Profile> profiles = profiles_of(frame, description.grid);
  for (const Axis axis : description.grid.axes()) {
    const auto& [heights, spectrum] = profiles[axis];
    keep_larger(measured.profiles[axis].heights, heights);
    keep_larger(measured.profiles[axis].spectrum, spectrum);
    if (role != Role::pilot) continue;
    if (!description.grid[axis].is_periodic() &&
        std::max(heights.front(), heights.back()) > edge_height_)
      measured.faults.push_back(small_box(axis));
    if (!description.grid[axis].is_discrete() && spectrum.back() > edge_height_)
      measured.faults.push_back(few_points(axis));
  }
  if (!is_sampled) return;
  sample(frame, profiles);
  Probes probes = probes_;
  std::optional<HostField> field;
  if (description.mean_field) {
    field.emplace(*description.mean_field, field_grid(description), time);
    field->solve(density_in(frame, description.grid), time);
    for (Expression& probe : probes) probe = bound(probe, field->coefficients());
  }
  raise_scales(frame, probes, first_custom_, potential_, description, measured);
}

void Trial::sample(const Records& frame, const PerAxis<Profile>& profiles) {
  const Grid& grid = description.grid;
  Sample made{.time = frame.times.front(), .points = {}, .values = {}, .peaks = {}};
  if (reference != nullptr) {
    if (measured.samples.size() == reference->samples.size()) return;
    const Sample& wanted = reference->samples[measured.samples.size()];
    if (description.timeline.is_later(wanted.time, made.time)) return;
    made.points = wanted.points;
  }
  PerAxis<std::vector<double>> matrices;
  for (const Axis axis : grid.axes()) {
    if (reference == nullptr)
      made.points[axis] = points_across(profiles[axis], grid[axis], grid.has(Axis::y) ? 20 : 40);
    matrices[axis] = interpolation_matrix(grid[axis], made.points[axis], grid[axis].spacing());
  }
  const std::vector<std::array<Axis, 2>> planes = projections_on(grid);
  for (std::size_t plane = 0; plane < planes.size(); ++plane) {
    const auto [first, second] = planes[plane];
    const std::vector<double> values =
        contracted(contracted(frame.values[plane], matrices[second], grid[second].points),
                   matrices[first], grid[first].points);
    const auto [least, most] = std::ranges::minmax(frame.values[plane]);
    made.values.insert(made.values.end(), values.begin(), values.end());
    made.peaks.resize(made.values.size(), std::max(-least, most));
  }
  measured.frames.append(
      {frame.times,
       {frame.values.begin() + std::ssize(planes),
        frame.values.end() - 2 * std::ssize(grid.axes()) - (description.mean_field ? 1 : 0)}});
  measured.samples.push_back(std::move(made));
}

}  // namespace wigner::accuracy
