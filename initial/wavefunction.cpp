// The type "wavefunction". In the forward transform along p, its Wigner function is
//
//     psi(q - hbar theta/2) conj psi(q + hbar theta/2) exp(i theta A(q))
//
// The transform folds momentum from outside the box back in, and drops the coherence between points
// that lie too far apart. Neither leaves a trace at an edge, so psi itself is asked about both.

#include "core/expression/calculus.hpp"
#include "core/expression/evaluator.hpp"
#include "core/points.hpp"
#include "core/shifts.hpp"
#include "initial/kinds.hpp"

namespace wigner::initial {
namespace {

Expression modulus(const ComplexExpression& psi) {
  return compose(Operation::hypot, {psi.re, psi.im});
}

/// The values over the positions, with 0 for any that is not finite.
std::vector<double> finite_values(const Expression& expression, const Grid& grid) {
  std::vector<double> values = tabulate(expression, grid, position_axes);
  std::ranges::replace_if(values, [](double value) { return !std::isfinite(value); }, 0);
  return values;
}

/// With the peak 1 on the grid, so that its square neither overflows nor underflows.
ComplexExpression scaled(const Wavefunction& wavefunction, const Context& context) {
  const Expression size = modulus(wavefunction.psi);
  require_finite_on_grid(size, context.key("psi"), "psi", context.grid);
  const double peak = std::ranges::max(tabulate(size, context.grid, position_axes));
  if (!std::isnormal(peak)) {
    throw KeyError(context.key("psi"),
                   "psi is 0 at every point of the grid; move the box to it, or add points");
  }
  return wavefunction.psi * ComplexExpression{Expression::parameter("1/peak", 1 / peak)};
}

/// If so, the box holds only a part of psi.
bool is_folded(const Grid& grid) {
  return std::ranges::any_of(grid.freedoms(), [&](const DegreeOfFreedom& freedom) {
    return grid[freedom.position].is_periodic() && !grid[freedom.momentum].is_discrete();
  });
}

struct Moments {
  double mean;
  double variance;
};

/// Of the kinetic momentum -i hbar d/dq - A. Unlike a transform, a derivative knows no aliasing.
Moments momentum_of(const ComplexExpression& psi, const DegreeOfFreedom& freedom,
                    const Context& context) {
  const Grid& grid = context.grid;
  const double hbar = context.hamiltonian.hbar;
  const Expression a = vector_potential(context.hamiltonian.field, {})[freedom.momentum];
  const auto sum = [&](const Expression& density) {
    double total = 0;
    for (const double value : finite_values(density, grid)) total += value;
    return total;
  };
  const auto applied = [&](double offset) {  // (p - offset) psi
    return ComplexExpression{
        hbar * slope_on_grid(psi.im, freedom.position, grid) - (a + offset) * psi.re,
        -hbar * slope_on_grid(psi.re, freedom.position, grid) - (a + offset) * psi.im};
  };
  const double norm = sum(squared_modulus(psi));
  const double mean = sum((conjugate(psi) * applied(0)).re) / norm;
  return {mean, sum(squared_modulus(applied(mean))) / norm};
}

void needs_box_for(const Moments& momentum, Axis axis, GridProblem& problem) {
  const double ample = std::sqrt(-2 * std::log(negligible_height) * momentum.variance);
  problem.needs_box(axis, momentum.mean - ample, momentum.mean + ample);
}

/// The distribution of each position, as far beyond the box as psi is sampled.
void check_positions(const ComplexExpression& psi, const Context& context, GridProblem& problem) {
  const Grid& grid = context.grid;
  const double hbar = context.hamiltonian.hbar;
  const Grid region = sampled_region(grid, hbar, position_axes);
  const std::vector<double> density = finite_values(squared_modulus(psi), region);
  const GridIndex extents = extents_of(variables_of(position_axes), region);

  for (const auto& [index, q, p] : grid.freedoms()) {
    if (grid[q].is_periodic()) continue;
    Marginal marginal{region[q], std::vector<double>(region[q].points)};
    for (Index cell = 0; cell < std::ssize(density); ++cell) {
      marginal.weights[unflatten(cell, extents)[q]] += density[cell];
    }
    const std::vector<double> points = region[q].coordinates();
    const double peak = std::ranges::max(marginal.weights);
    const auto span_above = [&](double height) {
      std::pair span{points.back(), points.front()};
      for (std::size_t j = 0; j < points.size(); ++j) {
        if (marginal.weights[j] < height * peak) continue;
        span = {std::min(span.first, points[j]), points[j]};
      }
      return span;
    };
    if (const auto [low, high] = span_above(context.noticeable_height());
        low < grid[q].min || high > grid[q].max) {
      const auto [min, max] = span_above(negligible_height);
      problem.needs_box(q, min, max);
    } else {
      check_coherence(q, marginal, grid, hbar, context.noticeable_height(), problem);
    }
  }
}

void check_momenta(const ComplexExpression& psi, const CellSums& sums, const Context& context,
                   GridProblem& problem) {
  const double noticeable_share = 10 * context.noticeable_height();
  for (const DegreeOfFreedom& freedom : context.grid.freedoms()) {
    const Axis p = freedom.momentum;
    if (problem.fails(p) || problem.lacks_box(freedom.position) || is_folded(context.grid))
      continue;
    const Moments wanted = momentum_of(psi, freedom, context);
    const Marginal built = marginal_of(p, sums, context.grid);
    const double spread = built.variance() + std::pow(built.mean() - wanted.mean, 2);
    // On a ring, psi may have a single momentum.
    const double least = context.grid[p].is_discrete() ? std::pow(context.grid[p].spacing(), 2) : 0;
    if (std::abs(spread - wanted.variance) > noticeable_share * std::max(wanted.variance, least) &&
        !problem.fails(freedom.position)) {
      needs_box_for(wanted, p, problem);
    } else {
      check_coherence(p, built, context.grid, context.hamiltonian.hbar, context.noticeable_height(),
                      problem);
    }
  }
}

ComplexExpression modes_of(const ComplexExpression& psi, const Context& context) {
  const Grid& grid = context.grid;
  const double hbar = context.hamiltonian.hbar;
  const PerAxis<Expression> a = vector_potential(context.hamiltonian.field, {});
  Expression phase = 0;
  Expression is_kept = 1;  // A Nyquist mode has no sign, so no shift belongs to it.
  for (const auto& [index, q, p] : grid.freedoms()) {
    const Expression first = Expression::parameter(fmt::format("min {}", name_of(p)), grid[p].min);
    phase = phase + wave_number(p) * (first + a[p]);
    is_kept = is_kept * inside_window(grid, p) * compose(Operation::equal, {nyquist_wave(p), 0});
  }
  return substitute(psi, shift(grid, hbar, position_axes, -1)) *
         conjugate(substitute(psi, shift(grid, hbar, position_axes, +1))) * polar(is_kept, phase);
}

}  // namespace

void check(const Wavefunction& wavefunction, const Context& context) {
  const ComplexExpression psi = scaled(wavefunction, context);
  for (const DegreeOfFreedom& freedom : context.grid.freedoms()) {
    const Axis p = freedom.momentum;
    const Moments momentum = momentum_of(psi, freedom, context);
    if (is_folded(context.grid)) continue;
    if (momentum.mean >= context.grid[p].min && momentum.mean <= context.grid[p].max) continue;
    GridProblem problem(context.grid);
    needs_box_for(momentum, p, problem);
    context.refuse(fmt::format("psi has the mean momentum {} = {:.4g}, which lies outside the box",
                               name_of(p), momentum.mean),
                   problem);
  }
}

void build(const Wavefunction& wavefunction, const Context& context, State& state) {
  const Grid& grid = context.grid;
  const double hbar = context.hamiltonian.hbar;
  const ComplexExpression psi = scaled(wavefunction, context);
  const ComplexExpression modes = modes_of(psi, context);
  const PerAxis<Interval> support = support_to_fold(modulus(psi), context);
  state.fill_from_modes({folded(modes.re, support, context), folded(modes.im, support, context)});
  const CellSums sums = state.project();
  if (!std::isfinite(sums.square)) {
    require_finite_where_shifted(modulus(psi), context.key("psi"), "psi", grid, hbar,
                                 position_axes);
    throw KeyError(context.key("psi"), "psi grows without bound beyond the box; make it decay");
  }
  normalise(state, sums.total);
  if (context.run.accuracy.is_a_companion) return;

  GridProblem problem = check_grid(sums, grid, context.noticeable_height());
  check_positions(psi, context, problem);
  check_momenta(psi, sums, context, problem);
  context.warn(problem);
  const double purity = purity_of(sums, grid, hbar);
  if (!problem.fails() && !context.run.accuracy.tolerance && !is_folded(grid) &&
      std::abs(purity - 1) > context.noticeable_height()) {
    context.warn(
        fmt::format("on this grid psi has the purity {:.6g}, and not 1; add points on every axis",
                    purity),
        impossible_state);
  }
}

}  // namespace wigner::initial
