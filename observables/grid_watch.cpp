#include "observables/grid_watch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "observables/edges.hpp"
#include "observables/series.hpp"
#include "observables/speeds.hpp"

namespace wigner {
namespace {

constexpr double highest_edge_weight = 1e-5;
constexpr double highest_spectral_tail = 1e-3;
constexpr double highest_leaping_weight = 1e-2;

/// A cut in the spectrum rings in the box, and one in the box rings in the spectrum. An edge weight
/// below this share of the spectral tail is such ringing, and one above it is the cause.
constexpr double ringing = 0.2;

/// Of a position and its momentum, the lesser is to blame too if it reaches this share of the
/// other.
constexpr double share_of_blame = 0.3;

/// What is still to come is unknown, so a remedy widens or refines an axis by this factor.
constexpr double growth = 1.5;

/// Where the series are measured anyway, the edges are summed this often while the fastest packet
/// is in sight, which also catches the peak of one that only comes near.
constexpr Step sums_in_a_crossing = 4;
constexpr Step longest_stride = 8;  ///< Rarer sums would save nothing worth having.

/// Over this distance a packet shows at the edge. The narrowest that a grid resolves has a width of
/// 1.4 points, and stays above the limit for 4 widths on either side.
double distance_in_sight(const AxisGrid& axis) {
  constexpr Index points_of_a_packet = 10;
  return static_cast<double>(2 * edge_points(axis) + points_of_a_packet) * axis.spacing();
}

/// Once the points of a degree of freedom have failed, the weight spreads to the edges of its box,
/// and the other way round. So what has been blamed stays so, until the other is far worse.
double bias_to_points(const Freedom& freedom, const Findings& findings) {
  constexpr double far = 5;
  const auto is_blamed = [&](std::string (*cause)(Axis)) {
    return findings.has_warned_of(cause(freedom.position)) ||
           findings.has_warned_of(cause(freedom.momentum));
  };
  return (is_blamed(few_points) ? far : 1) / (is_blamed(small_box) ? far : 1);
}

Index grown(Index points) {
  return 2 * static_cast<Index>(std::ceil(growth * static_cast<double>(points) / 2));
}

std::string largest_tally(const std::string& gauge) { return "largest " + gauge; }
std::string time_tally(const std::string& gauge) { return "time of " + gauge; }

Peak peak_of(std::string (*name_on)(Axis), const Findings& findings) {
  Peak peak;
  for (const Axis axis : all_axes) {
    const double value = findings.tally(largest_tally(name_on(axis)));
    if (value > peak.value) peak = {value, axis};
  }
  return peak;
}

}  // namespace

void GridWatch::Gauge::read(double value, double time, Findings& findings) const {
  double& before = findings.tallies[largest_tally(name)];
  if (!std::isfinite(value) || value <= before) return;
  if (before <= limit) findings.tallies[time_tally(name)] = time;
  before = value;
}

double GridWatch::Gauge::largest(const Findings& findings) const {
  return findings.tally(largest_tally(name));
}

double GridWatch::Gauge::time(const Findings& findings) const {
  return findings.tally(time_tally(name));
}

GridWatch::GridWatch(const Description& description)
    : grid_(description.grid),
      timeline_(description.timeline),
      precision_(description.compute.precision) {
  auto fewest_steps = static_cast<double>(most_steps);
  double fewest_steps_in_a_pulse = fewest_steps;
  for (const Axis axis : grid_.axes()) {
    edges_[axis] = {edge_weight_name(axis), axis, highest_edge_weight};
    tails_[axis] = {spectral_tail_name(axis), axis, highest_spectral_tail};
    probes_.push_back(edge_indicator(grid_, axis));
    gauge_of_probe_.push_back(edges_[axis]);

    const double leaping_speed = distance_in_sight(grid_[axis]) / timeline_.step_size;
    const double steps_in_sight = leaping_speed / top_speed_along(axis, description);
    fewest_steps = std::min(fewest_steps, steps_in_sight);

    // The weight that moves further in a single step. A brief pulse may have escaped the samples.
    const Expression speed = speed_along(axis, description);
    const bool is_driven = speed.variables().contains(Variable::time);
    const double in_a_pulse =
        is_driven ? leaping_speed / bound_of_speed_along(axis, description) : steps_in_sight;
    fewest_steps_in_a_pulse = std::min({fewest_steps_in_a_pulse, steps_in_sight, in_a_pulse});
    if (steps_in_sight >= 1 && in_a_pulse >= 1) continue;
    const std::string name = fmt::format("leap_{}", name_of(axis));
    probes_.push_back(
        compose(Operation::less, {Expression::parameter(name, leaping_speed), speed}));
    leaps_.push_back({name, axis, highest_leaping_weight});
    gauge_of_probe_.push_back(leaps_.back());
  }
  steps_between_sums_ = static_cast<Step>(std::max(1.0, fewest_steps));
  stride_ = std::clamp<Step>(static_cast<Step>(fewest_steps_in_a_pulse) / sums_in_a_crossing, 1,
                             longest_stride);
  steps_between_sums_ -= steps_between_sums_ % stride_;
}

void GridWatch::observe(std::span<const Sums> sums, Findings& findings) const {
  for (std::size_t probe = 0; probe < probes_.size(); ++probe) {
    const Gauge& gauge = gauge_of_probe_[probe];
    double largest = gauge.largest(findings);
    for (const auto& [step, integrals, square, occasional] : sums) {
      if (occasional.empty()) continue;
      const double share = std::abs(occasional[probe] / integrals[norm_probe]);
      if (share <= largest) continue;
      gauge.read(share, timeline_.time(step), findings);
      largest = share;
    }
  }
}

void GridWatch::observe(const PerAxis<double>& spectral_tails, double time,
                        Findings& findings) const {
  for (const Axis axis : grid_.axes()) tails_[axis].read(spectral_tails[axis], time, findings);
}

std::vector<Warning> GridWatch::warnings(const Findings& findings) const {
  std::vector<Warning> warnings;
  for (const auto& [index, q, p] : grid_.freedoms()) {
    const double edge = std::max(edges_[q].largest(findings), edges_[p].largest(findings));
    const double tail = std::max(tails_[q].largest(findings), tails_[p].largest(findings));
    if (edge <= highest_edge_weight && tail <= highest_spectral_tail) continue;
    const bool lacks_box = edge > ringing * tail * bias_to_points({index, q, p}, findings);
    const double worst = lacks_box ? edge : tail;
    for (const Axis axis : {q, p}) {
      const Gauge& gauge = (lacks_box ? edges_ : tails_)[axis];
      if (gauge.largest(findings) <
          std::min(worst, std::max(gauge.limit, share_of_blame * worst))) {
        continue;
      }
      const double time = gauge.time(findings);
      warnings.push_back(lacks_box ? Warning{small_box(axis), of_edge(axis, time)}
                                   : Warning{few_points(axis), of_spectrum(axis, time)});
    }
  }
  if (precision_ == Precision::float32) {
    for (Warning& warning : warnings) {
      warning.text += ". After many steps, it may also be the rounding of single precision";
    }
  }
  for (const Gauge& leap : leaps_) {
    if (leap.largest(findings) <= leap.limit) continue;
    warnings.push_back({"leap", of_leap(leap.axis, leap.time(findings))});
  }
  return warnings;
}

std::string GridWatch::of_edge(Axis axis, double time) const {
  const AxisGrid& box = grid_[axis];
  const double added = (growth - 1) * (box.max - box.min) / 2;
  return fmt::format(
      "the state reaches the edge of the box on {0} at t = {1:.6g}, and wraps round; widen "
      "grid.{0} "
      "to about min = {2:.4g}, max = {3:.4g} or more, with {4} points to keep the spacing",
      name_of(axis), time, box.min - added, box.max + added, grown(box.points));
}

std::string GridWatch::of_spectrum(Axis axis, double time) const {
  const AxisGrid& box = grid_[axis];
  if (!box.conjugate_max) {
    return fmt::format(
        "the state is finer than the spacing of {0} resolves at t = {1:.6g}; raise grid.{0}.points "
        "to about {2} or more",
        name_of(axis), time, grown(box.points));
  }
  return fmt::format(
      "the state reaches the edge of the Fourier window of {0} at t = {1:.6g}; raise "
      "grid.{0}.conjugate_max to about {2:.3g} or more, and grid.{0}.points to {3}",
      name_of(axis), time, growth * *box.conjugate_max, grown(box.points));
}

std::string GridWatch::of_leap(Axis axis, double time) const {
  return fmt::format(
      "part of the state moves by more than {1:.3g} along {0} in one step at t = {2:.6g}, so it "
      "could leap over the edge of the box unseen; shorten the step to about {3:.2g} or less",
      name_of(axis), distance_in_sight(grid_[axis]), time, timeline_.step_size / 4);
}

Peak peak_edge_weight(const Findings& findings) { return peak_of(edge_weight_name, findings); }
Peak peak_spectral_tail(const Findings& findings) { return peak_of(spectral_tail_name, findings); }

}  // namespace wigner
