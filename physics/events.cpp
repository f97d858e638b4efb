#include "physics/events.hpp"

#include <fmt/format.h>

#include "core/expression/calculus.hpp"
#include "core/expression/features.hpp"
#include "core/shifts.hpp"
#include "physics/equation.hpp"
#include "physics/preparation.hpp"
#include "support/errors.hpp"

namespace wigner {
namespace {

double rounding_of_times(const Description& d) { return 5 * margin_of_cuts(d.timeline); }

/// The numbers of the first time after the one, and of the first after the other.
std::pair<double, double> numbers_between(double after, double until, const Event& event) {
  const auto count_up_to = [&](double time) -> double {
    if (!event.every)
      return static_cast<double>(std::ranges::upper_bound(event.times, time) - event.times.begin());
    return std::max(0.0, std::floor((time - event.times.front()) / *event.every) + 1);
  };
  return {count_up_to(after), count_up_to(until)};
}

AxisRange spectral_axes_of(const ComplexExpression& f, const Grid& grid) {
  return axes_of(f) == position_axes ? grid.momenta() : grid.positions();
}

/// In classical dynamics there is one side.
std::array<ComplexExpression, 2> sides_of(const ComplexExpression& f, const Description& d) {
  if (d.hamiltonian.dynamics == Dynamics::classical) return {f, f};
  return from_both_sides(f, d.grid, d.hamiltonian.hbar, axes_of(f));
}

}  // namespace

std::vector<double> times_of_events(const Description& description) {
  const double rounding = rounding_of_times(description);
  const Timeline& timeline = description.timeline;
  std::vector<double> times;
  for (const Event& event : description.events) {
    const auto [first, end] =
        numbers_between(timeline.start - rounding, timeline.end + rounding, event);
    if (static_cast<double>(times.size()) + end - first > most_features || end > 1e15) {
      throw KeyError(event.key, fmt::format("events act more than the limit of {} times by "
                                            "time.end; end sooner",
                                            most_features));
    }
    for (auto n = static_cast<std::size_t>(first); static_cast<double>(n) < end; ++n) {
      times.push_back(event.every ? event.times.front() + static_cast<double>(n) * *event.every
                                  : event.times[n]);
    }
  }
  std::ranges::sort(times);
  return times;
}

std::vector<const Event*> events_between(double after, double until,
                                         const Description& description) {
  const double rounding = rounding_of_times(description);
  std::vector<const Event*> due;
  for (const Event& event : description.events) {
    const auto [first, end] = numbers_between(after + rounding, until + rounding, event);
    due.insert(due.end(), static_cast<std::size_t>(end - first), &event);
  }
  return due;
}

ComplexExpression function_at(double time, const ComplexExpression& function) {
  return substitute(function, {{Variable::time, Expression::parameter("time", time)}});
}

Multiply stage_of(const Event& event, double time, const Description& description) {
  const Grid& grid = description.grid;
  const ComplexExpression f = function_at(time, event.function);
  const AxisRange spectral = spectral_axes_of(f, grid);
  if (!event.is_a_filter)
    return {spectral, bracket(f.re, axes_of(f), {1, {0}}, description).phase, 0};

  const auto [left, right] = sides_of(f, description);
  Multiply stage = multiplying_by(left * conjugate(right), spectral, grid);
  if (description.hamiltonian.dynamics == Dynamics::quantum) return stage;
  // The phase of the filter is a kick by -hbar arg f.
  const Expression size = squared_modulus(f);
  const double hbar = description.hamiltonian.hbar * (axes_of(f) == position_axes ? -1 : 1);
  stage.phase = 0;
  for (const Axis axis : grid.axes()) {
    if (!spectral.contains(axis)) continue;
    const Variable z = coordinate(partner_of(axis));
    const Expression slope = (f.re * derivative(f.im, z) - f.im * derivative(f.re, z)) / size;
    stage.phase = stage.phase + Expression::parameter("hbar", hbar) * wave_number(axis) *
                                    compose(Operation::choose, {size, slope, 0});
  }
  return stage;
}

PerAxis<Expression> thrown_out_by(const Event& event, double time, const Description& description) {
  const Grid& grid = description.grid;
  const ComplexExpression f = function_at(time, event.function);
  PerAxis<Expression> is_outside;
  for (const Axis axis : grid.axes()) {
    if (event.is_a_filter || axes_of(f).contains(axis) || grid[axis].is_periodic()) continue;
    const Expression slope = slope_on_grid(f.re, partner_of(axis), grid);
    const Expression moved = coordinate(axis) + (position_axes.contains(axis) ? slope : -slope);
    const auto edge = [&](const char* name, double value) {
      return Expression::parameter(name, value - grid[axis].spacing() / 2);
    };
    is_outside[axis] = compose(Operation::less, {moved, edge("min", grid[axis].min)}) +
                       compose(Operation::less, {edge("max", grid[axis].max), moved});
  }
  return is_outside;
}

std::array<Multiply, 2> parts_of_product(const ComplexExpression& f,
                                         const Description& description) {
  const auto [left, right] = sides_of(f, description);
  const AxisRange spectral = spectral_axes_of(f, description.grid);
  const Grid& grid = description.grid;
  return {multiplying_by({(left.re + right.re) / 2, (left.im - right.im) / 2}, spectral, grid),
          multiplying_by({(left.im + right.im) / 2, (right.re - left.re) / 2}, spectral, grid)};
}

}  // namespace wigner
