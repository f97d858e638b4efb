#include "simulation/accuracy/grids.hpp"

#include <numbers>

#include "core/expression/calculus.hpp"
#include "core/expression/features.hpp"
#include "core/expression/sampling.hpp"
#include "physics/preparation.hpp"
#include "support/decimal.hpp"

namespace wigner {
namespace accuracy {
namespace {

constexpr double pi = std::numbers::pi;
constexpr Index fewest_points = 16;

/// The next length that is quick to transform. Beyond the limit of an axis any will do.
Index quick_length(double points) {
  auto length = static_cast<Index>(std::clamp(std::ceil(points - 1e-6), 1.0 * fewest_points, 1e15));
  while (length < most_points && !is_smooth(length)) ++length;
  return length;
}

/// Outwards, to two digits of the length, for a config that is pleasant to read.
Interval rounded(const Interval& span, const AxisGrid& old) {
  const double digits = std::floor(std::log10(span.width() / 2)) - 1;
  const double unit = std::pow(10, digits);
  const auto typed = [&](double units) { return as_typed(units * unit, 1e-6 * unit); };
  return {span.least == old.min ? old.min : typed(std::floor(span.least / unit)),
          span.most == old.max ? old.max : typed(std::ceil(span.most / unit))};
}

/// Below the noise of a pilot the tails are continued, as between a Gaussian and an exponential.
Extent extent_above(double height, double noise, const Profile& profile, const AxisGrid& axis) {
  const double low = std::clamp(1.5 * noise, height, std::max(height, 1e-2));
  const double high = 30 * low;
  const auto depth = [](double level) { return std::pow(-std::log(level), 0.7); };
  const double further =
      low == height ? 0 : (depth(height) - depth(low)) / (depth(low) - depth(high));
  const auto continued = [&](double at_low, double at_high) {
    return at_low + further * (at_low - at_high);
  };
  const Interval outer = profile.span_above(low, axis);
  const Interval inner = profile.span_above(high, axis);
  return {{continued(outer.least, inner.least), continued(outer.most, inner.most)},
          continued(profile.wave_above(low, axis), profile.wave_above(high, axis))};
}

/// What the config gives stays, and what it leaves out follows the extent.
AxisGrid axis_within_config(Extent extent, const AxisGrid& old, const LeftOut::OfAxis& left_out) {
  if (!left_out.any()) return old;
  const double width = extent.span.width();
  if (!left_out.min) extent.span = {old.min, std::max(extent.span.most, old.min + width / 2)};
  if (!left_out.max)
    extent.span = {left_out.min ? std::min(extent.span.least, old.max - width / 2) : old.min,
                   old.max};
  if (left_out.max) extent.span.most += pi / extent.wave;  // The last point lies before it.
  AxisGrid axis = axis_holding(extent, old);
  if (!left_out.points && !old.is_discrete()) axis.points = old.points;
  return axis;
}

/// Of any box or spectrum.
double highest_edge(const Grid& grid, const Measured& measured) {
  double highest = 0;
  for (const Axis axis : grid.axes()) {
    const auto& [heights, spectrum] = measured.profiles[axis];
    if (heights.empty()) continue;
    if (!grid[axis].is_periodic()) highest = std::max({highest, heights.front(), heights.back()});
    if (!grid[axis].is_discrete()) highest = std::max(highest, spectrum.back());
  }
  return highest;
}

/// At the lower edge, the upper edge and the end of the spectrum. What leaves on one side comes in
/// on the other, so each side is judged a little way in too.
std::array<double, 3> edge_levels(const Profile& profile, const AxisGrid& axis) {
  const auto& [heights, spectrum] = profile;
  if (heights.empty()) return {};
  const auto level = [&](const auto& edge) {
    const double inside = *std::max_element(edge + 1, edge + 2 + std::ssize(profile.heights) / 16);
    return axis.is_periodic() ? 0 : std::min(std::max(*edge, inside / 30), inside);
  };
  return {level(heights.begin()), level(heights.rbegin()),
          axis.is_discrete() ? 0 : spectrum.back()};
}

/// The box gets half of what the rounding of the points has left over beyond this wave.
AxisGrid with_spare_points_shared(AxisGrid axis, double wave) {
  const double spare = 0.7 * (std::sqrt(axis.highest_wave() / wave) - 1) * axis.length() / 2;
  const Interval span = rounded({axis.min - spare, axis.max + spare}, axis);
  if (span.width() * wave <= pi * static_cast<double>(axis.points))
    std::tie(axis.min, axis.max) = std::tie(span.least, span.most);
  return axis;
}

/// What it takes to sample the sines and the peaks of a function.
PerAxis<double> waves_of(const Expression& function, const Grid& grid, const Region& region) {
  PerAxis<double> waves;
  for (const Axis axis : grid.axes())
    waves[axis] = highest_frequency(function, coordinate(axis), region);
  for (const double share : {0.0, 0.37, 1.0}) {
    if (share > 0 && !function.variables().contains(Variable::time)) break;
    const Region now{region.axes, {region.time.at(share), region.time.at(share)}};
    for (const Region& piece : pieces_of_peaks(function, now, now)) {
      for (const Axis axis : grid.axes())
        waves[axis] = std::max(waves[axis], pi / (4 * piece.axes[axis].width()));
    }
  }
  return waves;
}

/// The curvature of the field of a Gaussian density that fills the region, or for a plasma the
/// restoring force of its waves.
double stiffness_of_mean_field(Axis axis, const Description& run, const Region& region) {
  if (!run.mean_field) return 0;
  const MeanField& field = *run.mean_field;
  double density = 1;
  for (const auto& [index, q, p] : run.grid.freedoms())
    density *= (run.grid[q].is_periodic() ? 1 : 2.4) / region.axes[q].width();
  const double width = region.axes[axis].width() / 6;
  const auto largest = [&](const Expression& f) {
    return largest_on(f, telling_times(f, region.time));
  };
  Region separations = region;
  for (Interval& span : separations.axes.values) span = {-span.width() / 2, span.width() / 2};
  const auto moved = [&](double by) {
    return substitute(field.pair, {{coordinate(axis), coordinate(axis) + Expression(by)}});
  };
  const double of_pair =
      largest_on(moved(width) + moved(-width) - 2 * field.pair, points_within(separations, 256));
  return density * largest(field.poisson) +
         (density * largest(field.contact) + of_pair / 2) / (width * width);
}

}  // namespace

Description on_grid(Description description, const Grid& grid) {
  description.grid = grid;
  if (description.accuracy.left_out.projection_interval)
    description.output.projection_interval = description.usual_projection_interval();
  return description;
}

Description with_steps(Description description, double steps) {
  constexpr double most_rows = 2000;
  Timeline& timeline = description.timeline;
  if (steps <= static_cast<double>(timeline.steps)) return description;
  const Step every = description.observables.every / timeline.substeps;
  Step rows = timeline.steps / timeline.substeps;
  // The parts of a pulse get shorter only with the substeps.
  if (description.accuracy.left_out.step && timeline.substeps == 1 &&
      prepared(description).preparation.cuts.empty()) {
    rows = std::max(rows, 100 * every *
                              static_cast<Step>(std::ceil(std::min(steps, most_rows) /
                                                          static_cast<double>(100 * every))));
  }
  // An even number lets a companion take half as many.
  const double parts = std::min(steps / static_cast<double>(rows), 2.0 * most_steps);
  const Step substeps = parts <= 1 ? 1 : 2 * static_cast<Step>(std::ceil(parts / 2));
  timeline = Timeline{timeline.end, rows, timeline.start}.subdivided(substeps);
  description.observables.every = every * substeps;
  return description;
}

Extent extent_of(const AxisGrid& axis) { return {{axis.min, axis.max}, axis.highest_wave()}; }

AxisGrid axis_holding(const Extent& extent, const AxisGrid& old) {
  if (old.is_discrete())
    return momenta_of_ring(extent.span.least, extent.span.most - old.spacing(), pi / old.spacing(),
                           1);
  const Interval span = old.is_periodic() ? extent_of(old).span : rounded(extent.span, old);
  if (span.least == old.min && span.most == old.max && extent.wave == old.highest_wave())
    return old;
  const double needed =
      span.width() * std::max(extent.wave, old.conjugate_max ? pi / old.spacing() : 0) / pi;
  return {span.least, span.most, quick_length(needed),
          old.conjugate_max ? std::optional(extent.wave) : std::nullopt, old.topology};
}

Grid with_remedies(Grid grid, const std::vector<Finding>& findings) {
  PerAxis<Extent> extents;
  for (const Axis axis : grid.axes()) extents[axis] = extent_of(grid[axis]);
  for (const Finding& finding : findings) {
    if (const auto* const remedy = std::get_if<Widen>(&finding.remedy))
      extents[remedy->axis].span = extents[remedy->axis].span.hull(extent_of(remedy->to).span);
    if (const auto* const remedy = std::get_if<Refine>(&finding.remedy))
      extents[remedy->axis].wave = std::max(extents[remedy->axis].wave, remedy->to.highest_wave());
  }
  for (const Axis axis : grid.axes()) grid[axis] = axis_holding(extents[axis], grid[axis]);
  return grid;
}

Grid grown(const Description& description, const Measured& measured, double share) {
  Grid grid = description.grid;
  PerAxis<std::array<double, 3>> levels;
  double highest = 0;
  for (const Axis axis : grid.axes()) {
    levels[axis] = edge_levels(measured.profiles[axis], grid[axis]);
    highest = std::max(highest, std::ranges::max(levels[axis]));
  }
  const double height = edge_height(description);
  const bool is_unseen = highest < height / 100;
  for (const Axis axis : grid.axes()) {
    const auto has_fault = [&](const std::string& cause) {
      return highest < height && std::ranges::count(measured.faults, cause) > 0;
    };
    const auto growth = [&](std::size_t side, const std::string& cause) {
      if (has_fault(cause)) return share;
      if (is_unseen) return measured.faults.empty() ? share / (side < 2 ? 2 : 1) : 0;
      return levels[axis][side] >= std::clamp(height, highest / 8, highest / 2) ? share : 0;
    };
    Extent extent = extent_of(grid[axis]);
    const auto [below, above] = std::pair{growth(0, small_box(axis)), growth(1, small_box(axis))};
    const double length = grid[axis].length() * (below > 0 && above > 0 && !is_unseen ? 0.6 : 1);
    extent.span = {extent.span.least - below * length, extent.span.most + above * length};
    extent.wave *= 1 + growth(2, few_points(axis));
    grid[axis] = axis_holding(extent, grid[axis]);
  }
  return grid;
}

bool is_near_an_edge(const Description& description, const Measured& measured) {
  return highest_edge(description.grid, measured) > edge_height(description) / 2;
}

Grid fitted(const Description& description, const Measured& pilot) {
  Grid grid = description.grid;
  const double height = edge_height(description);
  const double noise = highest_edge(grid, pilot);
  const Room room = room_for_shears(description);
  for (const Axis axis : grid.axes()) {
    const AxisGrid& old = description.grid[axis];
    Extent extent = extent_above(height, noise, pilot.profiles[axis], old);
    const double added = (room.box[axis] - 1) / 2;
    extent = {{extent.span.at(-added), extent.span.at(1 + added)}, room.wave[axis] * extent.wave};
    const Interval needed = extent.span;
    // The monitors watch a strip at each edge, and a companion has a narrower box.
    const double margin = old.is_discrete() ? 3 * old.spacing() : 0.04 * extent.span.width();
    const double wave = 1.04 * extent.wave + 2 * pi / extent.span.width();
    extent = {{extent.span.least - margin, extent.span.most + margin + pi / wave / 2}, wave};
    const LeftOut::OfAxis& left_out = description.accuracy.left_out.axes[axis];
    const AxisGrid& written = description.accuracy.as_written[axis];
    if (old.conjugate_max || (old == written && !left_out.any() && noise <= height)) continue;
    if (!left_out.min && needed.least >= written.min) extent.span.least = written.min;
    if (!left_out.max && needed.most <= written.max) extent.span.most = written.max;
    grid[axis] = axis_holding(extent, old.topology == Topology::open ? written : old);
    if (!left_out.points && !old.is_discrete())
      grid[axis].points = std::max(grid[axis].points, written.points);
    if (old.topology == Topology::open && left_out.min && left_out.max && left_out.points)
      grid[axis] = with_spare_points_shared(grid[axis], extent.wave);
  }
  return grid;
}

Grid varied(const Grid& grid, const PerAxis<double>& box_factors,
            const PerAxis<double>& points_factors) {
  Grid other = grid;
  for (const Axis axis : grid.axes()) {
    const AxisGrid& old = grid[axis];
    AxisGrid& next = other[axis];
    const double box_factor = box_factors[axis];
    const auto points = static_cast<double>(old.points);
    if (old.is_discrete()) {
      const double added =
          (box_factor > 1 ? 1 : -1) * std::ceil(std::abs(box_factor - 1) * points / 2);
      next = {old.min - added * old.spacing(), old.max + added * old.spacing(),
              old.points + 2 * static_cast<Index>(added), std::nullopt, old.topology};
      continue;
    }
    const double wanted = points * points_factors[axis] * (old.is_periodic() ? 1 : box_factor);
    next.points = wanted > points ? std::min(quick_length(wanted), most_points)
                                  : std::min(static_cast<Index>(wanted), old.points - 1);
    while (next.points > fewest_points && !is_smooth(next.points)) --next.points;
    if (!old.is_periodic()) {
      // The box and the spacing share what the rounding has added.
      const double length =
          old.length() * box_factor * std::sqrt(static_cast<double>(next.points) / wanted);
      next.min = old.min + (old.length() - length) / 2 + old.spacing() / (2 * std::numbers::e);
      next.max = next.min + length;
    }
    if (next.conjugate_max) *next.conjugate_max *= old.spacing() / next.spacing();
  }
  return other;
}

Grid sharpened(const Grid& grid, double factor) {
  Grid next = grid;
  for (const auto& [index, q, p] : grid.freedoms()) {
    next[q] = axis_holding({extent_of(grid[q]).span, factor * grid[q].highest_wave()}, grid[q]);
    const Interval span = extent_of(grid[p]).span;
    next[p] = axis_holding(
        {{span.at((1 - factor) / 2), span.at((1 + factor) / 2)}, grid[p].highest_wave()}, grid[p]);
  }
  return next;
}

Region support_of(const Description& description, const Measured& measured, double height) {
  Region region = description.region();
  for (const Axis axis : description.grid.axes()) {
    const AxisGrid& grid = description.grid[axis];
    const auto [least, most] = measured.profiles[axis].span_above(height, grid);
    region.axes[axis] = {std::max(grid.min, least - 3 * grid.spacing()),
                         std::min(grid.max, most + 3 * grid.spacing())};
  }
  return region;
}

bool is_sharp_along(Axis axis, const Expression& weight, const Grid& grid, const Region& region) {
  return !grid[axis].is_discrete() && weight.variables().contains(coordinate(axis)) &&
         (has_a_kink_in(weight, region, axis) ||
          waves_of(weight, grid, region)[axis] > pi / (8 * grid[axis].spacing()));
}

Expression with_events(const Description& description) {
  Expression sum = description.all_terms();
  for (const Event& event : description.events) sum = sum + event.function.re + event.function.im;
  return sum;
}

Grid resolving_peaks(const Description& description, const Region& region) {
  Grid grid = description.grid;
  const auto resolve = [&](Axis axis, double wave) {
    if (!grid[axis].is_discrete() && wave > pi / grid[axis].spacing())
      grid[axis] = axis_holding({extent_of(grid[axis]).span, 1.5 * wave}, grid[axis]);
  };
  // Two smooth steps that lie n cells apart have a product that is off by about exp(-n^2/20)/30.
  const double cells_apart =
      std::sqrt(-20 * std::log(std::min(0.6, 30 * description.accuracy.tolerance.value_or(1))));
  for (const CustomObservable& custom : description.observables.custom) {
    const PerAxis<double> waves = waves_of(custom.weight, grid, region);
    for (const Axis axis : grid.axes()) {
      const Gaps gaps = gaps_between_jumps(custom.weight, axis, region);
      resolve(axis, std::max({waves[axis], pi / gaps.of_one, cells_apart * pi / gaps.of_two}));
    }
  }
  const Hamiltonian& h = description.hamiltonian;
  const PerAxis<double> waves = waves_of(with_events(description), grid, region);
  for (const Axis axis : grid.axes()) {
    resolve(axis, waves[axis]);
    // Wherever the state gets, the box must hold one more jump.
    const Interval held = extent_of(grid[axis]).span;
    const auto [least, most] = region.axes[axis];
    if (const double leap = recoil_along(axis, description); leap > 0) {
      grid[axis] = axis_holding({held.hull({least - leap, most + leap}), grid[axis].highest_wave()},
                                grid[axis]);
    }
    // A wave k in V scatters by hbar k, which must not take the state once round the box.
    const Axis partner = partner_of(axis);
    const Interval span = extent_of(grid[partner]).span;
    const double recoil = h.hbar * waves[axis];
    if (h.dynamics == Dynamics::classical || recoil < span.width() / 2) continue;
    grid[partner] =
        axis_holding({span.hull({span.at(0.5) - 1.2 * recoil, span.at(0.5) + 1.2 * recoil}),
                      grid[partner].highest_wave()},
                     grid[partner]);
  }
  return grid;
}

double fastest_rate(const Description& description, const Region& region) {
  const Description run = prepared(description);
  const Hamiltonian& h = run.hamiltonian;
  const Points points = points_within(region, 1024);
  const auto curvature = [&](const Expression& energy, Axis axis) {
    return largest_on(derivative(derivative(energy, coordinate(axis)), coordinate(axis)), points);
  };
  double rate =
      std::max(turning_rate(run), highest_frequency(run.all_terms(), Variable::time, region));
  const auto largest_in_time = [&](const Expression& f) {
    return largest_on(f, telling_times(f, region.time));
  };
  // The chain that a mixed H mostly takes has six parts in a step, and the corners are empty.
  constexpr double share_of_mixed = 0.4;
  const LinearParts of_jumps = flow_of_linear_jumps(run);
  for (const auto& [index, q, p] : description.grid.freedoms()) {
    const double stiffness = curvature(h.potential, q) + share_of_mixed * curvature(h.mixed, q) +
                             stiffness_of_mean_field(q, run, region);
    const double lightness = curvature(h.kinetic, p) + share_of_mixed * curvature(h.mixed, p);
    rate = std::max({rate, largest_in_time(run.environment.friction.at(index)),
                     std::sqrt(stiffness) * std::sqrt(lightness)});
    // The momenta shrink towards 0 and are pushed back, and between the two must stay in the box.
    const double widths_away = std::abs(region.axes[p].at(0.5)) / region.axes[p].width();
    for (const LinearPart& part : of_jumps) {
      rate = std::max(
          rate, largest_in_time(part.factor) * std::abs(part.rates[p][p]) * (1 + 30 * widths_away));
    }
  }
  const bool has_contact =
      run.mean_field && !run.mean_field->contact.vanishes() && h.dynamics == Dynamics::quantum;
  if (!has_contact && (!run.preparation.has_smoothed_jumps ||
                       !has_a_kink_in(description.hamiltonian.potential, region)))
    return rate;

  // Kicks that come once in a step drive the momenta whose kinetic phase is a whole turn in it. A
  // jump couples to all that the box holds, and so does a contact.
  const auto [least, most] =
      std::ranges::minmax(evaluate_on(h.kinetic, points_within(description.region(), 256)));
  return std::max(rate, (most - least) / h.hbar / 8.5);
}

}  // namespace accuracy

Description starting_point(Description description) {
  description.accuracy.is_searched = description.accuracy.tolerance.has_value();
  if (!description.accuracy.awaits_choices) return description;
  description.accuracy.awaits_choices = false;
  const LeftOut& left_out = description.accuracy.left_out;
  if (!left_out.grid()) return description;
  constexpr double usual_points = 32;
  PerAxis<Extent> extents = extents_of_initial_state(description);
  Grid grid = description.grid;
  for (const Axis axis : grid.axes()) {
    Extent& extent = extents[axis];
    if (extent.wave == 0) extent.wave = std::numbers::pi * usual_points / extent.span.width();
    const AxisGrid& ring = grid[partner_of(axis)];
    const double quantum = std::numbers::pi * description.hamiltonian.hbar / ring.length();
    const bool is_a_stored_ring =
        ring.is_periodic() && description.stored_states().size() == description.initial.size() &&
        std::abs(std::numbers::pi / extent.wave / quantum - 1) < 1e-9;
    if (left_out.axes[axis].any() && (grid[axis].is_discrete() || is_a_stored_ring)) {
      grid[axis] =
          momenta_of_ring(left_out.axes[axis].min ? extent.span.least : grid[axis].min,
                          (left_out.axes[axis].max ? extent.span.most : grid[axis].max) - quantum,
                          ring.length(), description.hamiltonian.hbar);
    } else {
      grid[axis] = accuracy::axis_within_config(extent, grid[axis], left_out.axes[axis]);
    }
  }
  if (!std::isnormal(grid.cell_volume() * grid.cell_volume())) {
    throw KeyError("initial", "double precision cannot hold W^2 for this state; use other units");
  }
  return accuracy::on_grid(description, grid);
}

}  // namespace wigner
