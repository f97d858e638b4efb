// States that are at rest in their own mean field.

#include "initial/self_consistent.hpp"

#include <numeric>

#include "core/expression/evaluator.hpp"
#include "core/points.hpp"
#include "core/shifts.hpp"
#include "initial/wave_grid.hpp"
#include "physics/equation.hpp"
#include "propagators/field_solver.hpp"

namespace wigner::initial {
namespace {

using Vector = std::vector<double>;

[[noreturn]] void refuse_as_unsettled(const Context& context) {
  throw KeyError(
      context.table,
      "the state does not settle in its own mean field, which may make it collapse; "
      "weaken an attraction, raise the temperature, or start from another type of state");
}

double dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

void add(Vector& sum, double factor, const Vector& term) {
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += factor * term[i];
}

/// The energy of a normalised wave in its own field, and its gradient.
class Condensate {
 public:
  Condensate(const WaveGrid& h, const Context& context)
      : h_(h),
        time_(context.run.timeline.start),
        field_(context.run.mean_field.value_or(MeanField{}), FieldGrid(h.grid, 0), time_) {}

  struct Slope {
    Wave residual;  ///< (H - mu) psi
    Vector potential;
  };

  Slope slope_at(const Wave& wave) {
    Vector density(wave.size());
    const double cell = h_.grid[Axis::x].spacing() * h_.grid[Axis::y].spacing();
    for (std::size_t i = 0; i < wave.size(); ++i) density[i] = std::norm(wave[i]) / cell;
    Slope slope{{}, field_.at_the_points(density, time_)};
    add(slope.potential, 1, h_.potential);
    slope.residual = h_.energy_of(slope.potential, wave);
    add_multiple(slope.residual, -inner_product(wave, slope.residual), wave);
    return slope;
  }

  /// By (a + V)^(-1/2) (a + K)^(-1) (a + V)^(-1/2), for the energy a of the wave above the least V.
  [[nodiscard]] std::pair<Wave, double> preconditioned(const Slope& slope, const Wave& wave) const {
    const double least = std::ranges::min(slope.potential);
    const double scale = std::max(
        inner_product(wave, h_.energy_of(slope.potential, wave)).real() - least, h_.kinetic[1]);
    const auto weigh = [&](Wave values) {
      for (std::size_t i = 0; i < values.size(); ++i)
        values[i] /= std::sqrt(1 + (slope.potential[i] - least) / scale);
      return values;
    };
    Vector factors = h_.kinetic;
    for (double& value : factors) value = 1 / (scale + value);
    return {weigh(h_.times_in_momenta(factors, weigh(slope.residual))), scale};
  }

 private:
  const WaveGrid& h_;
  double time_;
  HostField field_;
};

/// Anderson's acceleration of a fixed point: the mixture of the last tries whose residual is least.
class Mixer {
 public:
  Vector next(Vector input, Vector residual) {
    constexpr std::size_t depth = 12;
    constexpr double share = 0.4;
    if (tries_.size() > depth) tries_.erase(tries_.begin());
    tries_.emplace_back(input, residual);
    std::vector<std::pair<Vector, Vector>> basis;
    for (std::size_t n = tries_.size() - 1; n-- > 0;) {
      auto [moved, changed] = tries_[n];
      add(moved, -1, tries_[n + 1].first);
      add(changed, -1, tries_[n + 1].second);
      const double whole = dot(changed, changed);
      for (const auto& [known_move, known_change] : basis) {
        const double overlap = dot(known_change, changed) / dot(known_change, known_change);
        add(moved, -overlap, known_move);
        add(changed, -overlap, known_change);
      }
      if (!(dot(changed, changed) > 1e-8 * whole)) continue;
      const double weight = dot(changed, residual) / dot(changed, changed);
      add(input, -weight, moved);
      add(residual, -weight, changed);
      basis.emplace_back(moved, changed);
    }
    add(input, share, residual);
    return input;
  }

 private:
  std::vector<std::pair<Vector, Vector>> tries_;
};

/// As a table, which any back end can take. Beyond it, the state is not coherent with the box.
Expression table_of(const HostField& field, const FieldGrid& layout) {
  constexpr Index overlap = 8;
  Grid region = layout.grid;
  std::vector<Vector> points;
  std::vector<Expression> arguments;
  for (const auto& [index, q, p] : layout.grid.freedoms()) {
    const AxisGrid& axis = layout.grid[q];
    const double spacing = axis.spacing() / (layout.grid.has(Axis::y) ? 4 : 16);
    const Index margin = overlap + static_cast<Index>(layout.reach.at(index) / spacing);
    const double added = static_cast<double>(margin) * spacing;
    region[q] = {axis.min - added, axis.max + added,
                 std::llround(axis.length() / spacing) + 2 * margin};
    points.push_back(region[q].coordinates());
    const Expression first = Expression::parameter("min", axis.min);
    const Expression period = Expression::parameter("period", axis.length());
    arguments.push_back(axis.is_periodic()
                            ? first + compose(Operation::mod, {coordinate(q) - first, period})
                            : coordinate(q));
  }
  const Vector values =
      tabulate(bound(layout.field(), field.coefficients()), region, position_axes);
  return look_up(Expression::of_table(std::make_shared<Table>("mean field", points, values)),
                 arguments);
}

Vector density_of(const CellSums& sums, const Grid& grid) {
  Vector density = grid.has(Axis::y) ? sums.planes[projection_of(Axis::x, Axis::y)]
                                     : marginal_of(Axis::x, sums, grid).weights;
  const double total = std::reduce(density.begin(), density.end());
  for (double& value : density) value /= total * grid[Axis::x].spacing() * grid[Axis::y].spacing();
  return density;
}

}  // namespace

void require_all_wells(const Equilibrium& equilibrium, const Context& context, State& state) {
  const Grid& grid = context.grid;
  const Description& run = context.run;
  if (!run.mean_field || run.accuracy.is_a_companion) return;
  const std::vector<double> density = density_of(state.project(), grid);
  const std::vector<double> bare = tabulate(equilibrium.potential, grid, position_axes);
  const std::vector<double> field = HostField(*run.mean_field, field_grid(run), run.timeline.start)
                                        .at_the_points(density, run.timeline.start);
  const double peak = std::ranges::max(density);
  double filled = -HUGE_VAL;
  double rim = HUGE_VAL;
  for (Index cell = 0; cell < std::ssize(density); ++cell) {
    if (density[cell] > peak / 4) filled = std::max(filled, bare[cell] + field[cell]);
    const GridIndex index = unflatten(cell, extents_of(variables_of(position_axes), grid));
    for (const auto& [number, q, p] : grid.freedoms()) {
      if (!grid[q].is_periodic() && (index[q] == 0 || index[q] == grid[q].points - 1))
        rim = std::min(rim, bare[cell]);
    }
  }
  // Below the rim of the box, what lies beyond it is another well.
  const double level = std::min(filled + 5 * equilibrium.thermal_energy, rim);
  const auto wells = wells_of(equilibrium, level, context);
  GridProblem problem(grid);
  for (const auto& [number, q, p] : grid.freedoms()) {
    const Interval span = run.region().axes[q].hull(wells ? (*wells)[q] : run.region().axes[q]);
    if (span.width() > grid[q].length() + grid[q].spacing())
      problem.needs_box(q, span.at(-0.1), span.at(1.1));
  }
  if (problem.lacks_box()) context.refuse("the state would fill a well beyond the box", problem);
}

/// By conjugate gradients on the unit sphere, with a secant along each great circle.
Wave condensate_in(const WaveGrid& h, const Context& context) {
  constexpr int most_steps_down = 4000;
  Condensate condensate(h, context);
  Wave wave = eigenstate_of(h, 0, context).first;
  // A long tail with the same phase lets it fill wells that it could hardly tunnel into.
  Vector weights = h.kinetic;
  std::ranges::nth_element(weights, weights.begin() + 2);
  const double least = weights[2];
  std::ranges::transform(h.kinetic, weights.begin(), [&](double k) { return least / (k + least); });
  Wave tail = h.times_in_momenta(weights, wave);
  normalise(tail);
  add_multiple(wave, 0.1, tail);
  // An even density on a ring may be at rest and unstable.
  for (const auto& [index, q, p] : h.grid.freedoms()) {
    if (!h.grid[q].is_periodic()) continue;
    const Expression angle =
        (coordinate(q) - Expression(h.grid[q].min)) * (2 * std::numbers::pi / h.grid[q].length());
    const Vector bump = tabulate(1 - compose(Operation::cos, {angle}) / 100, h.grid, position_axes);
    for (std::size_t i = 0; i < wave.size(); ++i) wave[i] *= bump[i];
  }
  normalise(wave);

  Wave direction(wave.size());
  Wave last_residual(wave.size());
  double last_product = HUGE_VAL;
  double angle = 0.1;
  for (int step = 0; step < most_steps_down; ++step) {
    const Condensate::Slope slope = condensate.slope_at(wave);
    const auto [descent, scale] = condensate.preconditioned(slope, wave);
    const double product = inner_product(slope.residual, descent).real();
    if (product < 1e-22 * scale) return wave;
    const double carried =
        std::max(0.0, (product - inner_product(last_residual, descent).real()) / last_product);
    for (std::size_t i = 0; i < wave.size(); ++i)
      direction[i] = carried * direction[i] - descent[i];
    if (inner_product(direction, slope.residual).real() >= 0)
      std::ranges::transform(descent, direction.begin(), std::negate{});
    add_multiple(direction, -inner_product(wave, direction), wave);
    std::tie(last_residual, last_product) = std::tie(slope.residual, product);

    Wave unit = direction;
    normalise(unit);
    const auto turned = [&](double by) {
      Wave result(wave.size());
      add_multiple(result, std::cos(by), wave);
      add_multiple(result, std::sin(by), unit);
      return result;
    };
    const double here = inner_product(unit, slope.residual).real();
    const double there = inner_product(turned(angle + std::numbers::pi / 2),
                                       condensate.slope_at(turned(angle)).residual)
                             .real();
    angle = std::min(0.3, there > here ? angle * here / (here - there) : 2 * angle);
    wave = turned(angle);
    normalise(wave);
    context.listener.progress(1.0 * step / most_steps_down, "relaxing in the mean field");
  }
  refuse_as_unsettled(context);
}

void settle(const Context& context, State& state,
            const std::function<void(const Expression& field)>& build) {
  constexpr int most_tries = 120;
  const Description& run = context.run;
  const FieldGrid layout = field_grid(run);
  HostField field(run.mean_field.value_or(MeanField{}), layout, run.timeline.start);
  Mixer mixer;
  Vector density(context.grid.cells(position_axes));
  for (int attempt = 0; attempt < most_tries; ++attempt) {
    field.solve(density, run.timeline.start);
    build(table_of(field, layout));
    Vector residual = density_of(state.project(), context.grid);
    const double size = dot(residual, residual);
    add(residual, -1, density);
    if (std::sqrt(dot(residual, residual) / size) < cooling_tolerance(run)) return;
    if (!std::isfinite(size)) break;
    density = mixer.next(density, residual);
  }
  refuse_as_unsettled(context);
}

}  // namespace wigner::initial
