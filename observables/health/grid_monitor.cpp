#include "observables/health/grid_monitor.hpp"

#include <fmt/format.h>

#include "observables/frames.hpp"
#include "observables/series.hpp"
#include "physics/preparation.hpp"

namespace wigner {
namespace {

// Under a tolerance the limits are that, and this share of it.
constexpr double highest_spectral_tail = 1e-3;
constexpr double highest_edge_weight = 1e-5;
constexpr double edge_share = 0.03;
constexpr double highest_leaping_weight = 1e-2;

/// A cut in the spectrum rings in the box, and one in the box rings in the spectrum. An edge weight
/// below this share of the spectral tail is such ringing, and one above it is the cause.
constexpr double ringing = 0.2;

/// Of a position and its momentum, the lesser is named too from this share of the other on.
constexpr double share_of_blame = 0.3;

/// What is still to come is unknown, so a remedy widens or refines an axis by this factor.
constexpr double growth = 1.5;

/// Where the series are measured anyway, the edges are summed this often while the fastest packet
/// crosses an edge, which also catches the peak of one that only comes near.
constexpr Step sums_in_a_crossing = 4;
constexpr Step longest_stride = 8;  ///< Rarer sums would save nothing worth having.

/// Over this distance a packet shows at the edge. The narrowest that a grid resolves has a width of
/// 1.4 points, and stays above the limit for 4 widths on either side.
double detection_distance(const AxisGrid& axis) {
  constexpr Index points_of_a_packet = 10;
  return static_cast<double>(2 * edge_points(axis) + points_of_a_packet) * axis.spacing();
}

/// Once the points of a degree of freedom have failed, the weight spreads to the edges of its box,
/// and the other way round. So what has been blamed stays so, until the other is far worse.
double bias_to_points(const DegreeOfFreedom& freedom, const HealthLog& log) {
  constexpr double far = 5;
  const auto is_blamed = [&](std::string (*cause)(Axis)) {
    return log.has_found(cause(freedom.position)) || log.has_found(cause(freedom.momentum));
  };
  return (is_blamed(few_points) ? far : 1) / (is_blamed(small_box) ? far : 1);
}

Index grown(Index points) {
  return 2 * static_cast<Index>(std::ceil(growth * static_cast<double>(points) / 2));
}

std::string time_name(const std::string& indicator) { return "time of " + indicator; }

Peak peak_of(std::string (*name_on)(Axis), const HealthLog& log) {
  Peak peak;
  for (const Axis axis : all_axes) {
    const double value = log.statistic(largest_name(name_on(axis)));
    if (value > peak.value) peak = {value, axis};
  }
  return peak;
}

}  // namespace

void GridMonitor::Indicator::read(double value, double time, HealthLog& log) const {
  double& before = log.statistics[name_of_largest];
  if (!std::isfinite(value) || value <= before) return;
  if (before <= limit) log.statistics[time_name(name)] = time;
  before = value;
}

double GridMonitor::Indicator::largest(const HealthLog& log) const {
  return log.statistic(name_of_largest);
}

double GridMonitor::Indicator::time(const HealthLog& log) const {
  return log.statistic(time_name(name));
}

GridMonitor::GridMonitor(const Description& description)
    : grid_(description.grid),
      step_size_(description.timeline.step_size),
      precision_(description.compute.precision) {
  const std::vector<Flow> flows = flows_of(description);
  auto fewest_steps = static_cast<double>(most_steps);
  double fewest_steps_in_a_pulse = fewest_steps;
  for (const Axis axis : grid_.axes()) {
    const auto tolerance = description.accuracy.tolerance
                               ? std::optional(tolerance_of_grid(description))
                               : std::nullopt;
    edges_[axis] = {edge_weight_name(axis), axis,
                    tolerance ? edge_share * *tolerance : highest_edge_weight};
    tails_[axis] = {spectral_tail_name(axis), axis, tolerance.value_or(highest_spectral_tail)};
    if (grid_[axis].is_periodic()) continue;
    probes_.push_back(edge_indicator(grid_, axis, tolerance ? recoil_along(axis, description) : 0));
    indicator_of_probe_.push_back(edges_[axis]);

    const Speeds speeds(axis, flows, description);
    const double leaping_speed = detection_distance(grid_[axis]) / step_size_;
    const double steps_to_cross = leaping_speed / speeds.top;
    fewest_steps = std::min(fewest_steps, steps_to_cross);

    // The weight that moves further in a single step. A brief pulse may have escaped the samples.
    const double in_a_pulse = leaping_speed / speeds.bound;
    fewest_steps_in_a_pulse = std::min({fewest_steps_in_a_pulse, steps_to_cross, in_a_pulse});
    if ((steps_to_cross >= 1 && in_a_pulse >= 1) || description.accuracy.is_searched) continue;
    const std::string name = fmt::format("leap_{}", name_of(axis));
    probes_.push_back(
        compose(Operation::less, {Expression::parameter(name, leaping_speed), speeds.local}));
    leaps_.push_back({name, axis, highest_leaping_weight});
    indicator_of_probe_.push_back(leaps_.back());
  }
  for (const auto& [name, is_beyond] : description.preparation.beyond_tables) {
    if (is_beyond.variables().within({Variable::time})) continue;
    probes_.push_back(is_beyond);
    tables_.push_back({std::string(beyond_a_table) + name, Axis::x, limit_beyond_a_table()});
    indicator_of_probe_.push_back(tables_.back());
  }
  // Nothing bounds the force of a mean field.
  if (description.mean_field) fewest_steps = fewest_steps_in_a_pulse = 1;
  steps_between_sums_ = static_cast<Step>(std::max(1.0, fewest_steps));
  stride_ = std::clamp<Step>(static_cast<Step>(fewest_steps_in_a_pulse) / sums_in_a_crossing, 1,
                             longest_stride);
  steps_between_sums_ -= steps_between_sums_ % stride_;
}

void GridMonitor::observe(std::span<const Sums> sums, HealthLog& log) const {
  for (std::size_t probe = 0; probe < probes_.size(); ++probe) {
    const Indicator& indicator = indicator_of_probe_[probe];
    double largest = indicator.largest(log);
    for (const auto& [step, time, integrals, square, occasional, of_two_times] : sums) {
      if (occasional.empty()) continue;
      const double share = std::abs(occasional[probe] / integrals[norm_probe]);
      if (share <= largest) continue;
      indicator.read(share, time, log);
      largest = share;
    }
  }
}

void GridMonitor::observe(const PerAxis<double>& spectral_tails, double time,
                          HealthLog& log) const {
  for (const Axis axis : grid_.axes()) tails_[axis].read(spectral_tails[axis], time, log);
}

std::vector<Finding> GridMonitor::findings(const HealthLog& log) const {
  std::vector<Finding> findings;
  for (const auto& [index, q, p] : grid_.freedoms()) {
    const double edge = std::max(edges_[q].largest(log), edges_[p].largest(log));
    const double tail = std::max(tails_[q].largest(log), tails_[p].largest(log));
    if (edge <= edges_[q].limit && tail <= tails_[q].limit) continue;
    const bool lacks_box = edge > ringing * tail * bias_to_points({index, q, p}, log);
    const double worst = lacks_box ? edge : tail;
    for (const Axis axis : {q, p}) {
      const Indicator& indicator = (lacks_box ? edges_ : tails_)[axis];
      if (indicator.largest(log) <
          std::min(worst, std::max(indicator.limit, share_of_blame * worst))) {
        continue;
      }
      const double time = indicator.time(log);
      findings.push_back(lacks_box ? of_edge(axis, time) : of_spectrum(axis, time));
    }
  }
  const std::string_view of_rounding =
      precision_ == Precision::float32
          ? ". After many steps, it may also be the rounding of single precision"
          : "";
  for (Finding& finding : findings) finding.afterword += of_rounding;
  for (const Indicator& table : tables_) {
    if (table.largest(log) <= table.limit) continue;
    findings.push_back(weight_beyond(table.name.substr(beyond_a_table.size()), table.largest(log),
                                     table.time(log)));
  }
  for (const Indicator& leap : leaps_) {
    if (leap.largest(log) <= leap.limit) continue;
    const std::string text = fmt::format(
        "part of the state moves by more than {:.3g} along {} in one step at t = {:.6g}, so it "
        "could leap over the edge of the box unseen",
        detection_distance(grid_[leap.axis]), name_of(leap.axis), leap.time(log));
    findings.push_back({"leap", text, ShortenStep{step_size_ / 4}});
  }
  return findings;
}

Finding GridMonitor::of_edge(Axis axis, double time) const {
  const auto& [min, max, points, window, topology, part] = grid_[axis];
  const double added = (growth - 1) * (max - min) / 2;
  return {small_box(axis),
          fmt::format("the state reaches the edge of the box on {} at t = {:.6g}, and wraps round",
                      name_of(axis), time),
          Widen{axis, {min - added, max + added, grown(points), window, topology}}};
}

Finding GridMonitor::of_spectrum(Axis axis, double time) const {
  AxisGrid finer = grid_[axis];
  finer.points = grown(finer.points);
  if (finer.conjugate_max) *finer.conjugate_max *= growth;
  const std::string text =
      finer.conjugate_max
          ? fmt::format("the state reaches the edge of the Fourier window of {}", name_of(axis))
          : fmt::format("the state is finer than the spacing of {} resolves", name_of(axis));
  return {few_points(axis), fmt::format("{} at t = {:.6g}", text, time), Refine{axis, finer}};
}

Peak peak_edge_weight(const HealthLog& log) { return peak_of(edge_weight_name, log); }
Peak peak_spectral_tail(const HealthLog& log) { return peak_of(spectral_tail_name, log); }

}  // namespace wigner
