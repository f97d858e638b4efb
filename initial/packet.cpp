// The types "gaussian" and "oscillator". Their profile is known, so all their checks are analytic.

#include <numbers>
#include <numeric>

#include "core/expression/evaluator.hpp"
#include "core/expression/functions.hpp"
#include "initial/kinds.hpp"

namespace wigner::initial {
namespace {

/// A grid on which the sum of the state is off by more than this factor has missed it.
constexpr double largest_factor = 10;

/// This lets through a pure state whose widths are typed with four digits.
constexpr double uncertainty_margin = 1 - 1e-3;

/// The profile exp(-u/2) L_n(u) is its own Fourier transform. So both the state, in units of
/// sigma, and its spectrum, in units of 1/sigma, stay below `height` beyond this radius.
double radius_of(int level, double height) {
  constexpr double increment = 0.01;
  double radius = std::sqrt(4.0 * level + 2);  // The classical turning point.
  while (std::abs(functions::laguerre(level, radius * radius)) > height) radius += increment;
  return radius;
}

/// By Gauss-Jordan elimination, for a positive definite matrix. An axis that the grid lacks has
/// zeros.
AxisMatrix inverse_of(AxisMatrix matrix) {
  for (const Axis k : all_axes) {
    if (matrix[k][k] == 0) continue;
    const double pivot = std::exchange(matrix[k][k], 1);
    for (double& entry : matrix[k].values) entry /= pivot;
    for (const Axis row : all_axes) {
      const double factor = row == k ? 0 : std::exchange(matrix[row][k], 0);
      for (const Axis column : all_axes) matrix[row][column] -= factor * matrix[k][column];
    }
  }
  return matrix;
}

/// exp(-z C^-1 z/2), for the covariance C of these axes.
Expression correlated_gaussian(const Packet& packet, const std::vector<Axis>& axes) {
  AxisMatrix part;
  for (const Axis a : axes) {
    for (const Axis b : axes) part[a][b] = packet.covariance.value_or(AxisMatrix{})[a][b];
  }
  const AxisMatrix inverse = inverse_of(part);
  const auto offset = [&](Axis axis) {
    return coordinate(axis) -
           Expression::parameter(fmt::format("center {}", name_of(axis)), packet.center[axis]);
  };
  Expression sum = 0;
  for (const Axis a : axes) {
    for (const Axis b : axes) {
      const std::string name = fmt::format("inverse {} {}", name_of(a), name_of(b));
      sum = sum + Expression::parameter(name, -inverse[a][b] / 2) * offset(a) * offset(b);
    }
  }
  return compose(Operation::exp, {sum});
}

/// How far the state reaches from its centre on each axis, or its spectrum from 0.
PerAxis<double> radii_of(const Packet& packet, double field, double height, bool is_spectrum) {
  // In a field, the momentum of each freedom moves by B/2 times the position of the other.
  const double shear = packet.is_pure ? std::abs(field) / 2 : 0;
  const double tail = radius_of(0, height);
  PerAxis<double> radii;
  if (packet.covariance) {
    const AxisMatrix matrix = is_spectrum ? inverse_of(*packet.covariance) : *packet.covariance;
    for (const Axis axis : all_axes) radii[axis] = tail * std::sqrt(matrix[axis][axis]);
    return radii;
  }
  for (const DegreeOfFreedom& own : all_freedoms) {
    const DegreeOfFreedom& other = all_freedoms[1 - own.index];
    for (const Axis axis : {own.position, own.momentum}) {
      const double own_width = is_spectrum ? 1 / packet.sigma[axis] : packet.sigma[axis];
      double other_width = 0;
      if (shear != 0 && axis == (is_spectrum ? own.position : own.momentum)) {
        other_width = is_spectrum ? shear / packet.sigma[other.momentum]
                                  : shear * packet.sigma[other.position];
      }
      // Gaussian tails add in quadrature, and the room that a higher level takes adds in full.
      radii[axis] = tail * std::hypot(own_width, other_width) +
                    (radius_of(packet.level[own.index], height) - tail) * own_width +
                    (radius_of(packet.level[other.index], height) - tail) * other_width;
    }
  }
  return radii;
}

GridProblem grid_problem_of(const Packet& packet, const Context& context) {
  const double field = context.hamiltonian.field;
  const PerAxis<Interval> needed = support_of(packet, field, context.noticeable_height());
  const PerAxis<double> waves = highest_waves_of(packet, field, context.noticeable_height());
  GridProblem problem(context.grid);
  for (const Axis axis : context.grid.axes()) {
    const AxisGrid& grid = context.grid[axis];
    if (needed[axis].least < grid.min || needed[axis].most > grid.max) {
      const auto [least, most] = support_of(packet, field, negligible_height)[axis];
      problem.needs_box(axis, least, most);
    }
    if (waves[axis] > grid.highest_wave())
      problem.needs_wave(axis, highest_waves_of(packet, field, negligible_height)[axis]);
  }
  return problem;
}

Expression with_images(const Expression& w, const Packet& packet, const Context& context) {
  if (!context.grid.has_a_period()) return w;
  return folded(w, support_of(packet, context.hamiltonian.field, 1e-16), context);
}

/// The factor of W for one degree of freedom, with integral 1 over the whole plane.
Expression factor_of(const Packet& packet, const DegreeOfFreedom& freedom) {
  const auto parameter = [](std::string_view name, Axis axis, double value) {
    return Expression::parameter(fmt::format("{} {}", name, name_of(axis)), value);
  };
  if (packet.covariance) {
    const auto& [index, q, p] = freedom;
    const double correlation = (*packet.covariance)[q][p] / packet.sigma[q] / packet.sigma[p];
    const double area = 2 * std::numbers::pi * packet.sigma[q] * packet.sigma[p] *
                        std::sqrt(1 - correlation * correlation);
    return parameter("peak", q, 1 / area) * correlated_gaussian(packet, {q, p});
  }
  Expression u = 0;
  for (const Axis axis : {freedom.position, freedom.momentum}) {
    const Expression offset = (coordinate(axis) - parameter("center", axis, packet.center[axis])) /
                              parameter("sigma", axis, packet.sigma[axis]);
    u = u + offset * offset;
  }
  const int level = packet.level[freedom.index];
  const double area =
      2 * std::numbers::pi * packet.sigma[freedom.position] * packet.sigma[freedom.momentum];
  return parameter("peak", freedom.position, (level % 2 == 0 ? 1 : -1) / area) *
         compose(Operation::laguerre, {parameter("level", freedom.position, level), u});
}

double weight_on_grid(const Expression& factor, const DegreeOfFreedom& freedom, const Grid& grid) {
  const auto& [index, q, p] = freedom;
  LineEvaluator evaluator({&factor, 1}, grid, p, grid[p].points);
  double sum = 0;
  for (GridIndex at; at[q] < grid[q].points; ++at[q]) {
    evaluator.evaluate(at, 0);
    sum += std::accumulate(evaluator[0].begin(), evaluator[0].end(), 0.0);
  }
  return sum * grid[q].spacing() * grid[p].spacing();
}

/// Let e be the variance of a momentum in excess of hbar^2/(4 sigma_q^2). The state is a quantum
/// one if each e is at least 0, and in a field their product at least (hbar B/2)^2.
void check_uncertainty(const Packet& packet, const Context& context) {
  const double hbar = context.hamiltonian.hbar;
  const std::string verdict =
      "the initial state breaks the uncertainty relation, so it is no quantum state";
  if (packet.covariance) {
    if (!is_positive_definite(*packet.covariance, context.grid, uncertainty_margin * hbar,
                              context.hamiltonian.field)) {
      context.warn(fmt::format("{}: no eigenvalue of {} plus half the commutators may be negative",
                               verdict, context.key("covariance")),
                   impossible_state);
    }
    return;
  }
  Pair least_width{};
  Pair excess{};
  bool is_broken = false;
  for (const auto& [index, q, p] : context.grid.freedoms()) {
    least_width[index] = hbar / (2 * packet.sigma[q]);
    excess[index] =
        std::pow(packet.sigma[p] / uncertainty_margin, 2) - std::pow(least_width[index], 2);
    if (excess[index] >= 0) continue;
    is_broken = true;
    context.warn(fmt::format("{0}: the widths of {1} and {2} multiply to {3:.4g}, below hbar/2; "
                             "raise {4}.{2} to {5:.4g} or leave it out",
                             verdict, name_of(q), name_of(p), packet.sigma[q] * packet.sigma[p],
                             context.key("sigma"), least_width[index]),
                 impossible_state);
  }
  const double commutator = hbar * std::abs(context.hamiltonian.field) / 2;
  if (is_broken || std::sqrt(excess[0]) * std::sqrt(excess[1]) >= commutator) return;
  context.warn(
      fmt::format("{0}: in a field [p_x, p_y] = i hbar B; raise {1}.p_x to {2:.4g} and "
                  "{1}.p_y to {3:.4g}, or leave both out",
                  verdict, context.key("sigma"), std::hypot(least_width[0], std::sqrt(commutator)),
                  std::hypot(least_width[1], std::sqrt(commutator))),
      impossible_state);
}

}  // namespace

PerAxis<Interval> support_of(const Packet& packet, double field, double height) {
  const PerAxis<double> radii = radii_of(packet, field, height, false);
  PerAxis<Interval> support;
  for (const Axis axis : all_axes)
    support[axis] = {packet.center[axis] - radii[axis], packet.center[axis] + radii[axis]};
  return support;
}

PerAxis<double> highest_waves_of(const Packet& packet, double field, double height) {
  return radii_of(packet, field, height, true);
}

void check(const Packet& packet, const Context& context) {
  const GridProblem problem = grid_problem_of(packet, context);
  for (const DegreeOfFreedom& freedom : context.grid.freedoms()) {
    const double weight = weight_on_grid(with_images(factor_of(packet, freedom), packet, context),
                                         freedom, context.grid);
    if (weight >= 1 / largest_factor && weight <= largest_factor) continue;
    context.refuse(fmt::format("the grid of {} and {} misses the initial state",
                               name_of(freedom.position), name_of(freedom.momentum)),
                   problem);
  }
  context.warn(problem);
  if (context.hamiltonian.dynamics == Dynamics::quantum && !packet.is_pure) {
    check_uncertainty(packet, context);
  }
}

void build(const Packet& packet, const Context& context, State& state) {
  Expression w = 1;
  for (const DegreeOfFreedom& freedom : context.grid.freedoms()) w = w * factor_of(packet, freedom);
  if (packet.covariance) w = correlated_gaussian(packet, context.grid.axes());
  if (packet.is_pure) {
    const PerAxis<Expression> a = vector_potential(context.hamiltonian.field, packet.center);
    w = substitute(w, {{Variable::p_x, Variable::p_x + a[Axis::p_x]},
                       {Variable::p_y, Variable::p_y + a[Axis::p_y]}});
  }
  state.fill(with_images(w, packet, context));
  const double total = state.project().total;
  if (!(total > 0)) {
    context.refuse("the grid misses the initial state", grid_problem_of(packet, context));
  }
  normalise(state, total);
}

}  // namespace wigner::initial
