// Where a formula has its weight, with no knowledge of its units.

#include "initial/survey.hpp"

#include <numbers>

#include "initial/kinds.hpp"
#include "physics/preparation.hpp"

namespace wigner::initial {
namespace {

constexpr int decades = 40;
constexpr double farthest = 1e39;

/// 0, and then distances from 1e-40 to 1e40 on either side. A Gaussian underflows 38 widths from
/// its centre, so these find one that lies up to 3000 widths away.
const std::vector<double>& offsets() {
  static const std::vector<double> all = [] {
    constexpr int in_a_decade = 100;
    std::vector<double> values{0};
    for (int n = -decades * in_a_decade; n <= decades * in_a_decade; ++n) {
      const double distance = std::pow(10, static_cast<double>(n) / in_a_decade);
      values.insert(values.end(), {distance, -distance});
    }
    return values;
  }();
  return all;
}

}  // namespace

Survey::Survey(Expression function, std::vector<Axis> axes, const PerAxis<Interval>& limits)
    : function_(std::move(function)), axes_(std::move(axes)), limits_(limits) {
  PerAxis<double> diagonal;
  for (const Axis axis : axes_) {
    peak[axis] = std::clamp(0.0, limits[axis].least, limits[axis].most);
    diagonal[axis] = 1 - 0.23 * static_cast<double>(axis);
  }
  if (axes_.size() > 1) climb(line(diagonal));
  for (std::size_t sweep = 0; sweep <= axes_.size(); ++sweep) {
    for (const Axis axis : axes_) climb(line(axis));
  }
}

Points Survey::line(const PerAxis<double>& direction) const {
  Points points{offsets().size(), {}, {}};
  for (const Axis axis : axes_) {
    for (const double offset : offsets()) {
      points.coordinates[axis].push_back(std::clamp(peak[axis] + offset * direction[axis],
                                                    limits_[axis].least, limits_[axis].most));
    }
  }
  return points;
}

Points Survey::line(Axis axis) const {
  PerAxis<double> direction;
  direction[axis] = 1;
  return line(direction);
}

std::vector<double> Survey::climb(const Points& points) {
  std::vector<double> values = evaluate_on(function_, points);
  for (std::size_t n = 0; n < points.count; ++n) {
    if (!std::isfinite(values[n]) || values[n] <= highest) continue;
    highest = values[n];
    for (const Axis axis : axes_) peak[axis] = points.coordinates[axis][n];
  }
  return values;
}

double Survey::distance_to_fall(Axis axis, const std::function<double(double)>& drop) const {
  const std::vector<double> values = evaluate_on(function_, line(axis));
  for (std::size_t n = 1; n < values.size(); ++n) {
    const double distance = std::abs(offsets()[n]);
    if (distance > limits_[axis].width() / 2 || highest - values[n] >= drop(distance))
      return distance;
  }
  return INFINITY;
}

std::optional<PerAxis<Interval>> Survey::above(const std::function<double(double)>& level) {
  PerAxis<Interval> hull;
  for (const Axis axis : axes_) hull[axis] = {peak[axis], peak[axis]};
  const auto include = [&](const Points& points) {
    const std::vector<double> values = climb(points);
    const double lowest = level(highest);
    for (std::size_t n = 0; n < points.count; ++n) {
      if (!std::isfinite(values[n]) || values[n] < lowest) continue;
      for (const Axis axis : axes_)
        hull[axis] = hull[axis].hull({points.coordinates[axis][n], points.coordinates[axis][n]});
    }
  };
  for (const Axis axis : axes_) include(line(axis));
  // Other peaks may lie off those lines. Cauchy's distribution looks both near and far for them.
  for (std::size_t round = 1; round < axes_.size(); ++round) {
    Points points{std::size_t{1} << 16, {}, {}};
    for (const Axis axis : axes_) {
      const double width = hull[axis].hull({0, 0}).width() / 2;
      for (std::size_t n = 0; n < points.count; ++n) {
        const double place =
            std::tan(std::numbers::pi * (quasi_random(n, static_cast<std::size_t>(axis)) - 0.5));
        points.coordinates[axis].push_back(std::clamp(hull[axis].at(0.5) + width * place,
                                                      limits_[axis].least, limits_[axis].most));
      }
    }
    include(points);
  }
  const auto is_bounded = [&](Axis axis) {
    return hull[axis].width() > 0 && std::max(-hull[axis].least, hull[axis].most) < farthest;
  };
  return std::ranges::all_of(axes_, is_bounded) ? std::optional(hull) : std::nullopt;
}

PerAxis<Interval> support_of(const Expression& function, double height, const Description& run,
                             const std::string& key) {
  std::vector<Axis> axes = run.grid.axes();
  const bool has_momenta = function.variables().meets(variables_of(momentum_axes));
  std::erase_if(axes, [&](Axis axis) { return momentum_axes.contains(axis) && !has_momenta; });
  PerAxis<Interval> limits;
  for (const Axis axis : axes) {
    const bool repeats = run.grid[axis].is_periodic() && has_period_of(axis, function, run);
    limits[axis] = repeats ? run.region().axes[axis] : Interval{-HUGE_VAL, HUGE_VAL};
  }
  Survey survey(compose(Operation::abs, {function}), axes, limits);
  if (const auto support = survey.above([&](double highest) { return height * highest; }))
    return *support;
  throw KeyError(
      key, run.grid.has_a_period()
               ? "this must either repeat with the period of the grid, or fall to 0 on both sides"
               : "this shows no peak that falls to 0 on all sides; check it, or give each axis of "
                 "[grid] its min and max");
}

PerAxis<Interval> support_to_fold(const Expression& size, const Context& context) {
  if (!context.grid.has_a_period()) return {};
  return support_of(size, 1e-13, context.run, context.table);
}

Expression folded(Expression function, const PerAxis<Interval>& support, const Context& context) {
  constexpr double most_images = 64;
  for (const auto& [index, q, p] : context.grid.freedoms()) {
    const AxisGrid& box = context.grid[q];
    if (!box.is_periodic() || !function.variables().contains(coordinate(q))) continue;
    const double first = std::floor((support[q].least - box.min) / box.length());
    const double images = std::ceil((support[q].most - box.min) / box.length() - 1e-9) - first;
    if (images > most_images) {
      throw KeyError(context.table,
                     fmt::format("this state spans more than the limit of {} periods of {}; give "
                                 "one that has the period itself",
                                 most_images, name_of(q)));
    }
    Expression sum = 0;
    for (int image = 0; image < images; ++image) {
      const Expression shift = Expression::parameter(fmt::format("image {} {}", image, name_of(q)),
                                                     (first + image) * box.length());
      sum = sum + substitute(function, {{coordinate(q), coordinate(q) + shift}});
    }
    function = sum;
  }
  return function;
}

}  // namespace wigner::initial
