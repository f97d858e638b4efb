// A first guess of the grid that each kind of state needs. Pilot runs correct it.

#include <numbers>

#include "core/expression/calculus.hpp"
#include "core/expression/evaluator.hpp"
#include "initial/kinds.hpp"
#include "initial/survey.hpp"

namespace wigner {
namespace initial {
namespace {

using Extents = PerAxis<Extent>;

struct Guess {
  const Description& run;
  const std::string& table;
  double height;  ///< Of the state at the edges.

  /// Of a Gaussian, in standard deviations.
  [[nodiscard]] double radius() const { return std::sqrt(-2 * std::log(height)); }

  /// A pure state is coherent over its whole extent, which makes fringes along the partner axis.
  [[nodiscard]] Extents pure(const PerAxis<Interval>& spans) const {
    Extents extents;
    for (const Axis axis : run.grid.axes())
      extents[axis] = {spans[axis], spans[partner_of(axis)].width() / run.hamiltonian.hbar};
    return extents;
  }

  /// An axis that the config bounds needs no survey.
  [[nodiscard]] PerAxis<Interval> support(const Expression& size, double level, const char* name,
                                          AxisRange axes) const {
    const bool is_bounded = std::ranges::none_of(run.grid.axes(), [&](Axis axis) {
      const LeftOut::OfAxis& left_out = run.accuracy.left_out.axes[axis];
      return axes.contains(axis) && (left_out.min || left_out.max || run.grid[axis].is_periodic());
    });
    return is_bounded ? run.region().axes : support_of(size, level, run, table + "." + name);
  }

  Extents operator()(const Packet& packet) const {
    const PerAxis<Interval> spans = support_of(packet, run.hamiltonian.field, height);
    const PerAxis<double> waves = highest_waves_of(packet, run.hamiltonian.field, height);
    Extents extents;
    for (const Axis axis : run.grid.axes()) extents[axis] = {spans[axis], waves[axis]};
    return extents;
  }

  Extents operator()(const WignerFunction& function) const {
    const PerAxis<Interval> spans = support(function.w, height, "w", {Axis::x, Axis::p_y});
    Extents extents;
    for (const Axis axis : run.grid.axes()) extents[axis].span = spans[axis];
    return extents;
  }

  Extents operator()(const Wavefunction& wavefunction) const {
    const auto& [re, im] = wavefunction.psi;
    const Expression size = compose(Operation::hypot, {re, im});
    PerAxis<Interval> spans = support(size, std::sqrt(height), "psi", position_axes);
    const Points points = points_within({spans}, 4096);
    const double peak = largest_on(size, points);
    const auto sum = [&](const Expression& density) {
      double total = 0;
      for (const double value : evaluate_on(density, points))
        total += std::isfinite(value) ? value : 0;
      return total;
    };
    const double hbar = run.hamiltonian.hbar;
    const double norm = sum(size / peak * (size / peak));
    for (const auto& [index, q, p] : run.grid.freedoms()) {
      const Expression slope_re = hbar * derivative(re, coordinate(q)) / peak;
      const Expression slope_im = hbar * derivative(im, coordinate(q)) / peak;
      const double mean = sum(re / peak * slope_im - im / peak * slope_re) / norm;
      const double variance = sum(slope_re * slope_re + slope_im * slope_im) / norm - mean * mean;
      // A wide spread may be that of two narrow packets, so only the least width counts in full.
      const double least_width = hbar * radius() / spans[q].width();
      const Interval& other = spans[all_freedoms[1 - index].position];
      const double reach = radius() * (std::sqrt(std::max(variance, 0.0)) + least_width) / 2 +
                           std::abs(run.hamiltonian.field) / 2 * std::max(-other.least, other.most);
      if (!std::isnormal(reach))
        throw KeyError(table + ".psi", "psi is 0 all over the box; move the box to it");
      spans[p] = {mean - reach, mean + reach};
    }
    return pure(spans);
  }

  /// The state reaches to where V has risen by kT, or by the kinetic energy of being confined
  /// there.
  Extents operator()(const Equilibrium& state) const {
    Survey positions = survey_of(state.potential, position_axes);
    Survey momenta = survey_of(state.kinetic, momentum_axes);
    const Tape kinetic({&state.kinetic, 1});
    const double quanta = 1 + (run.grid.has(Axis::y) ? std::sqrt(state.level) : state.level) / 3.0;
    PerAxis<Interval> spans;
    for (const DegreeOfFreedom& freedom : run.grid.freedoms()) {
      const auto energy_within = [&](double distance) {
        PerAxis<double> point = momenta.peak;
        point[freedom.momentum] += state.is_quantum ? quanta * run.hamiltonian.hbar / distance : 0;
        return std::max(state.thermal_energy,
                        evaluate_at(kinetic, point, 0)[kinetic.outputs.front()] + momenta.highest);
      };
      const double width = positions.distance_to_fall(freedom.position, energy_within);
      const double energy =
          energy_within(width) +
          run.hamiltonian.hbar * std::abs(run.hamiltonian.cyclotron_frequency()) / 2;
      const auto span_of = [&](Survey& survey, Axis axis, double tail) {
        const Interval own{survey.peak[axis] - tail, survey.peak[axis] + tail};
        const auto wells = survey.above([&](double highest) { return highest - energy; });
        const Interval span = wells ? own.hull((*wells)[axis]) : own;
        const double margin = (radius() / std::numbers::sqrt2 - 1) * tail;
        if (span.is_finite() && std::abs(survey.peak[axis]) < 1e12 * tail)
          return Interval{span.least - margin, span.most + margin};
        throw KeyError(position_axes.contains(axis) ? table + ".potential" : "hamiltonian.kinetic",
                       fmt::format("this has no lowest point with walls on all sides; give grid.{} "
                                   "a min and a max round its well",
                                   name_of(axis)));
      };
      spans[freedom.position] = span_of(positions, freedom.position, width);
      spans[freedom.momentum] =
          span_of(momenta, freedom.momentum,
                  momenta.distance_to_fall(freedom.momentum, [&](double) { return energy; }));
    }
    Extents extents = pure(spans);
    for (Extent& extent : extents.values) {
      if (state.thermal_energy > 0)
        extent.wave = std::min(extent.wave, 3 * radius() * radius() / extent.span.width());
      if (!state.is_quantum) extent.wave = 0;
    }
    return extents;
  }

  Extents operator()(const StoredState& stored) const {
    const Grid grid = open(stored)->grid();
    Extents extents;
    for (const Axis axis : run.grid.axes())
      extents[axis] = {{grid[axis].min, grid[axis].max}, grid[axis].highest_wave()};
    return extents;
  }

  [[nodiscard]] Survey survey_of(const Expression& energy, AxisRange range) const {
    std::vector<Axis> axes = run.grid.axes();
    std::erase_if(axes, [&](Axis axis) { return !range.contains(axis); });
    PerAxis<Interval> limits;
    for (const Axis axis : axes) {
      const LeftOut::OfAxis& left_out = run.accuracy.left_out.axes[axis];
      limits[axis] = {left_out.min ? -HUGE_VAL : run.grid[axis].min,
                      left_out.max ? HUGE_VAL : run.grid[axis].max};
    }
    return {-energy, axes, limits};
  }
};

Description without_bounds(Description run) {
  for (const Axis axis : run.grid.axes()) {
    LeftOut::OfAxis& left_out = run.accuracy.left_out.axes[axis];
    left_out.min = left_out.max = !run.grid[axis].is_periodic();
  }
  return run;
}

}  // namespace

std::optional<PerAxis<Interval>> wells_of(const Equilibrium& equilibrium, double energy,
                                          const Context& context) {
  const Description run = without_bounds(context.run);
  return Guess{run, context.table, 1}
      .survey_of(equilibrium.potential, position_axes)
      .above([&](double /*highest*/) { return -energy; });
}

PerAxis<Interval> box_of_levels(Equilibrium equilibrium, double energy, const Context& context) {
  const Description run = without_bounds(context.run);
  const Guess guess{run, context.table, 1e-3};
  equilibrium.thermal_energy =
      energy + guess.survey_of(equilibrium.potential, position_axes).highest;
  const Extents extents = guess(equilibrium);
  PerAxis<Interval> box;
  for (const Axis axis : run.grid.axes()) box[axis] = extents[axis].span;
  return box;
}

}  // namespace initial

PerAxis<Extent> extents_of_initial_state(const Description& description) {
  const double height = std::min(description.accuracy.tolerance.value_or(1), 3e-5);
  PerAxis<Extent> all;
  for (const Component& component : description.initial) {
    const PerAxis<Extent> own =
        std::visit(initial::Guess{description, component.key, height}, component.state);
    for (const Axis axis : description.grid.axes()) {
      const bool is_first = &component == &description.initial.front();
      all[axis] = {is_first ? own[axis].span : own[axis].span.hull(all[axis].span),
                   std::max(all[axis].wave, own[axis].wave)};
    }
  }
  return all;
}

}  // namespace wigner
