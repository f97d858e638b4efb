#include "initial/wave_grid.hpp"

#include <algorithm>
#include <numbers>

#include "core/expression/calculus.hpp"
#include "core/expression/evaluator.hpp"
#include "core/expression/sampling.hpp"
#include "core/points.hpp"

namespace wigner::initial {
namespace {

constexpr double turn = 2 * std::numbers::pi;

Grid grid_for_waves(const Context& context) {
  constexpr double margin = 0.15;
  Grid grid = context.grid;
  for (const auto& [index, q, p] : grid.freedoms()) {
    AxisGrid& axis = grid[q];
    const double added = axis.is_periodic() ? 0 : margin * axis.length();
    axis = {axis.min - added, axis.max + added, 0, std::nullopt, axis.topology};
    const double points = 2 * axis.length() * grid[p].length() / (turn * context.hamiltonian.hbar);
    if (points > (context.grid.has(Axis::y) ? 1024 : 1 << 18)) {
      throw KeyError(context.table,
                     "a wavefunction in this box would take too many points; "
                     "narrow the box, or leave it out");
    }
    for (axis.points = std::max<Index>(32, std::llround(points)); !is_smooth(axis.points);)
      ++axis.points;
  }
  return grid;
}

std::vector<Index> shape_of(const Grid& grid) {
  std::vector<Index> shape;
  for (const auto& [index, q, p] : grid.freedoms()) shape.push_back(grid[q].points);
  return shape;
}

Index signed_mode(Index mode, Index count) { return 2 * mode > count ? mode - count : mode; }

/// The momenta at which K is least. From the lowest point of the box, it bisects each slope in
/// turn.
PerAxis<double> bottom_of(const Expression& kinetic, const Grid& box) {
  const std::vector<double> values = tabulate(kinetic, box, momentum_axes);
  PerAxis<double> bottom = point_at(unflatten(std::ranges::min_element(values) - values.begin(),
                                              extents_of(variables_of(momentum_axes), box)),
                                    box);
  const Tape slopes(
      std::array{derivative(kinetic, Variable::p_x), derivative(kinetic, Variable::p_y)});
  constexpr int most_sweeps = 200;
  constexpr int halvings = 48;
  bool has_moved = true;
  for (int sweep = 0; sweep < most_sweeps && std::exchange(has_moved, false); ++sweep) {
    for (const auto& [index, q, p] : box.freedoms()) {
      const double before = bottom[p];
      double step = box[p].spacing();
      for (int halving = 0; halving < halvings; ++halving) {
        const double slope = evaluate_at(slopes, bottom, 0)[slopes.outputs[index]];
        step /= 2;
        if (std::abs(slope) > 0) bottom[p] -= std::copysign(step, slope);
      }
      bottom[p] = std::clamp(bottom[p], box[p].min, box[p].max);
      has_moved = has_moved || std::abs(bottom[p] - before) > 1e-12 * box[p].length();
    }
  }
  return bottom;
}

}  // namespace

std::complex<double> inner_product(const Wave& a, const Wave& b) {
  double real = 0;
  double imaginary = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    real += a[i].real() * b[i].real() + a[i].imag() * b[i].imag();
    imaginary += a[i].real() * b[i].imag() - a[i].imag() * b[i].real();
  }
  return {real, imaginary};
}

void add_multiple(Wave& sum, std::complex<double> factor, const Wave& term) {
  for (std::size_t i = 0; i < sum.size(); ++i)
    sum[i] +=
        factor.real() * term[i] + factor.imag() * std::complex(-term[i].imag(), term[i].real());
}

void normalise(Wave& wave) {
  const double size = std::sqrt(inner_product(wave, wave).real());
  for (std::complex<double>& value : wave) value /= size;
}

WaveGrid::WaveGrid(const Equilibrium& equilibrium, const Context& context)
    : grid(grid_for_waves(context)), shape_(shape_of(grid)), transform_(shape_, 1) {
  const Grid& box = context.grid;
  const double hbar = context.hamiltonian.hbar;
  const Index count = grid.cells(position_axes);
  const GridIndex extents = extents_of(variables_of(position_axes), grid);
  Points modes{static_cast<std::size_t>(count), {}, {}};
  Substitution into_box;
  const PerAxis<double> bottom = bottom_of(equilibrium.kinetic, box);
  for (const auto& [index, q, p] : grid.freedoms()) {
    const double unit = turn / grid[q].length();
    const double wave_number = bottom[p] / hbar;
    carrier_.at(index) =
        grid[q].is_periodic() ? unit * std::round(wave_number / unit) : wave_number;
    for (Index cell = 0; cell < count; ++cell) {
      const Index mode = signed_mode(unflatten(cell, extents)[q], extents[q]);
      modes.coordinates[p].push_back(hbar *
                                     (carrier_.at(index) + unit * static_cast<double>(mode)));
    }
    const Expression above = compose(Operation::max, {coordinate(q), box[q].min});
    into_box.emplace_back(coordinate(q), compose(Operation::min, {above, box[q].max}));
  }
  kinetic = evaluate_on(equilibrium.kinetic, modes);
  const double least_kinetic = std::ranges::min(kinetic);
  for (double& value : kinetic) value -= least_kinetic;

  // Beyond the box, V may fall again or end.
  potential = tabulate(substitute(equilibrium.potential, into_box), grid, position_axes);
  std::ranges::transform(potential, tabulate(equilibrium.potential, grid, position_axes),
                         potential.begin(), [](double a, double b) { return std::fmax(a, b); });
  least_potential = std::ranges::min(potential);
  const double cap = 20 * std::ranges::max(kinetic);
  for (double& value : potential) value = std::min(value - least_potential, cap);
}

Wave WaveGrid::times_in_momenta(const std::vector<double>& factors, const Wave& wave) const {
  const Index count = std::ssize(wave);
  const cpu::SliceBuffers<std::complex<double>> work(count, count);
  std::ranges::copy(wave, work.values.data());
  transform_.forward(work.values.data(), work.spectrum.data());
  for (Index i = 0; i < count; ++i)
    work.spectrum.data()[i] *= factors[i] / static_cast<double>(count);
  transform_.backward(work.spectrum.data(), work.values.data());
  return {work.values.data(), work.values.data() + count};
}

Wave WaveGrid::energy_of(const std::vector<double>& values, const Wave& wave) const {
  Wave result = times_in_momenta(kinetic, wave);
  for (std::size_t i = 0; i < wave.size(); ++i) result[i] += values[i] * wave[i];
  return result;
}

PerAxis<Interval> WaveGrid::support_of(const Wave& wave, double height) const {
  const auto density = [](std::complex<double> value) { return std::norm(value); };
  const double peak = density(std::ranges::max(wave, {}, density));
  const GridIndex extents = extents_of(variables_of(position_axes), grid);
  PerAxis<Interval> support;
  support.values.fill({HUGE_VAL, -HUGE_VAL});
  for (Index cell = 0; cell < std::ssize(wave); ++cell) {
    if (density(wave[cell]) < height * peak) continue;
    const PerAxis<double> point = point_at(unflatten(cell, extents), grid);
    for (const Axis q : {Axis::x, Axis::y}) support[q] = support[q].hull({point[q], point[q]});
  }
  return support;
}

Wavefunction WaveGrid::function_of(const Wave& wave) const {
  // Its Fourier series on finer points, with a few more at each end.
  constexpr Index overlap = 8;
  const Index refinement = grid.has(Axis::y) ? 4 : 16;
  std::vector<Index> fine = shape_;
  for (Index& length : fine) length *= refinement;
  const Index columns = grid.has(Axis::y) ? fine[1] : 1;
  const Index count = std::ssize(wave);
  const cpu::SliceBuffers<std::complex<double>> coarse(count, count);
  const cpu::SliceBuffers<std::complex<double>> work(fine[0] * columns, fine[0] * columns);
  std::ranges::copy(wave, coarse.values.data());
  transform_.forward(coarse.values.data(), coarse.spectrum.data());
  std::fill_n(work.spectrum.data(), fine[0] * columns, 0);
  const Index width = grid[Axis::y].points;
  for (Index mode = 0; mode < count; ++mode) {
    const Index row = (signed_mode(mode / width, shape_[0]) + fine[0]) % fine[0];
    const Index column = (signed_mode(mode % width, width) + columns) % columns;
    work.spectrum.data()[row * columns + column] = coarse.spectrum.data()[mode];
  }
  cpu::FftwTransform<std::complex<double>>(fine, 1).backward(work.spectrum.data(),
                                                             work.values.data());

  std::vector<std::vector<double>> points;
  std::vector<Expression> arguments;
  Expression is_inside = 1;
  Expression phase = 0;
  for (const auto& [index, q, p] : grid.freedoms()) {
    const AxisGrid& axis = grid[q];
    std::vector<double>& shares = points.emplace_back();
    for (Index i = -overlap; i < fine[index] + overlap; ++i)
      shares.push_back(static_cast<double>(i) / static_cast<double>(fine[index]));
    const Expression share = (coordinate(q) - Expression::parameter("min", axis.min)) /
                             Expression::parameter("length", axis.length());
    arguments.push_back(axis.is_periodic() ? compose(Operation::mod, {share, 1}) : share);
    if (!axis.is_periodic())
      is_inside =
          is_inside * compose(Operation::less, {compose(Operation::abs, {share - 0.5}), 0.5});
    phase = phase + Expression::parameter("carrier", carrier_.at(index)) * coordinate(q);
  }
  std::array<std::vector<double>, 2> parts;
  const Index margin = grid.has(Axis::y) ? overlap : 0;
  for (Index i = fine[0] - overlap; i < 2 * fine[0] + overlap; ++i) {
    for (Index j = columns - margin; j < 2 * columns + margin; ++j) {
      const std::complex<double> value = work.values.data()[i % fine[0] * columns + j % columns];
      parts[0].push_back(value.real());
      parts[1].push_back(value.imag());
    }
  }
  const auto spline = [&](const char* name, const std::vector<double>& values) {
    return look_up(Expression::of_table(std::make_shared<Table>(name, points, values)), arguments);
  };
  return {ComplexExpression{spline("real part", parts[0]), spline("imaginary part", parts[1])} *
          polar(is_inside, phase)};
}

}  // namespace wigner::initial
