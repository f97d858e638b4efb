#include <fmt/format.h>

#include <limits>
#include <numbers>

#include "core/expression/calculus.hpp"
#include "physics/checks.hpp"
#include "physics/gibbs.hpp"

namespace wigner {
namespace {

// A Gaussian falls to 1e-4 at the first of these many standard deviations, and to 1e-8 at the
// second. So does its spectrum, in units of their inverse.
constexpr double needed_widths = 4.3;
constexpr double ample_widths = 6.1;

/// Lets through a bath at the very limit, which the grid gives to a percent.
constexpr double uncertainty_margin = 0.99;

/// Friction leads the momentum to the width sqrt(Dp/gamma), about 0. The box must hold that, and on
/// a grid that cannot resolve it the rescaling has modes that grow.
void check_momentum_axis(const Description& description, const DegreeOfFreedom& freedom,
                         std::vector<Finding>& warnings) {
  const Axis p = freedom.momentum;
  const AxisGrid& grid = description.grid[p];
  const double gamma = description.environment.friction.at(freedom.index).value();
  const double width = std::sqrt(description.environment.diffusion[p].value() / gamma);

  const double resolved = width * std::numbers::pi / grid.spacing();
  if (resolved < needed_widths) {
    const std::string text = fmt::format(
        "friction narrows {} towards a width of {:.3g}, which the spacing {:.3g} cannot resolve, "
        "so a long run goes wrong",
        name_of(p), width, grid.spacing());
    warnings.push_back(width == 0 ? Finding{few_points(p), text + "; raise environment.temperature"}
                                  : Finding{few_points(p), text,
                                            refine(description.grid, p, ample_widths / width),
                                            ", or raise environment.temperature"});
  }

  // In a trap half of the heat goes into V, so the variance nears its end at the rate gamma.
  const double decay = std::exp(-gamma * description.timeline.duration());
  const double reached = width * std::sqrt(1 - decay);
  const double room = decay < 0.5 ? std::min(-grid.min, grid.max) : (grid.max - grid.min) / 2;
  if (needed_widths * reached > room) {
    const double ample = ample_widths * reached;
    warnings.push_back(
        {small_box(p),
         fmt::format("the bath leads {} to a width of {:.3g} or more, which the box cannot hold",
                     name_of(p), reached),
         widen(description.grid, p, std::min(grid.min, -ample), std::max(grid.max, ample))});
  }
}

/// A Gibbs state with the widths sq and sp is heated at the relative rate Dx/sq^2 + Dp/sp^2, and
/// cooled at the rate gamma. If cooling still wins where sq sp = hbar/2, it ends below that.
void check_uncertainty(const Description& description, const DegreeOfFreedom& freedom,
                       std::vector<Finding>& warnings) {
  const Axis q = freedom.position;
  const Axis p = freedom.momentum;
  const Hamiltonian h = description.initial_hamiltonian();
  const Environment& bath = description.environment;
  const GibbsDistribution positions(h.potential, description.grid, position_axes);
  const GibbsDistribution momenta(h.kinetic, description.grid, momentum_axes);
  const bool is_confined = !positions.lowest_on_edge(q);
  if (momenta.lowest_on_edge(p) || (!is_confined && h.field == 0)) return;

  const auto width_of_q = [&](double beta) {
    return is_confined ? positions.local_width(q, beta) : std::numeric_limits<double>::infinity();
  };
  // In a field, [p_x, p_y] = i hbar B sets a least width for the momenta too.
  const auto tightest_area = [&](double beta) {
    const double area = width_of_q(beta) * momenta.local_width(p, beta);
    if (h.field == 0) return area;
    return std::min(area, momenta.local_width(Axis::p_x, beta) *
                              momenta.local_width(Axis::p_y, beta) / std::abs(h.field));
  };
  const double beta = beta_where(tightest_area, h.hbar / 2, positions.range() + momenta.range());
  const double momentum_variance = std::pow(momenta.local_width(p, beta), 2);
  const double heating = bath.diffusion[q].value() / std::pow(width_of_q(beta), 2) +
                         bath.diffusion[p].value() / momentum_variance;
  const double gamma = bath.friction.at(freedom.index).value();
  if (heating >= uncertainty_margin * gamma) return;
  warnings.push_back(
      {"bath",
       fmt::format("friction on {} has too little diffusion: its steady state breaks the "
                   "uncertainty relation, and is no quantum state; raise "
                   "environment.temperature until Dp is at least {:.3g}, from {:.3g}",
                   name_of(q), bath.diffusion[p].value() + (gamma - heating) * momentum_variance,
                   bath.diffusion[p].value())});
}

/// In the plane of the positions. An edge has itself for a neighbour.
std::vector<Index> neighbours_of(Index cell, const Grid& grid) {
  const GridIndex extents = extents_of(variables_of(position_axes), grid);
  std::vector<Index> cells;
  for (const auto& [index, q, p] : grid.freedoms()) {
    const Index place = unflatten(cell, extents)[q];
    for (const Index next : {place - 1, place + 1}) {
      const Index wrapped = (next + extents[q]) % extents[q];
      const Index step = wrapped == next || grid[q].is_periodic() ? wrapped - place : 0;
      cells.push_back(cell + step * (q == Axis::x ? extents[Axis::y] : 1));
    }
  }
  return cells;
}

/// The cells that lead down to the lowest well inside the box, that well first. Beyond a barrier V
/// may fall further.
std::vector<Index> cells_of_the_well(const std::vector<double>& heights, const Grid& grid) {
  std::vector<Index> well;
  for (Index cell = 0; cell < std::ssize(heights); ++cell) {
    if (!well.empty() && heights[cell] >= heights[well.front()]) continue;
    const auto is_no_lower = [&](Index next) {
      return next != cell && heights[next] >= heights[cell];
    };
    if (std::ranges::all_of(neighbours_of(cell, grid), is_no_lower)) well = {cell};
  }
  std::vector<bool> is_in(heights.size());
  for (std::size_t n = 0; n < well.size(); ++n) {
    for (const Index next : neighbours_of(well[n], grid)) {
      if (is_in[next] || next == well.front() || heights[next] < heights[well[n]]) continue;
      is_in[next] = true;
      well.push_back(next);
    }
  }
  return well;
}

}  // namespace

std::vector<Finding> check_steady_state(const Description& description) {
  const Environment& bath = description.environment;
  std::vector<Finding> warnings;
  if (!bath.jumps.empty() || !description.hamiltonian.mixed.is_number(0)) return warnings;
  for (const DegreeOfFreedom& freedom : description.grid.freedoms()) {
    const Expression& friction = bath.friction.at(freedom.index);
    const Expression all =
        friction + bath.diffusion[freedom.position] + bath.diffusion[freedom.momentum];
    if (friction.vanishes() || !all.variables().empty()) continue;
    if (!description.accuracy.is_searched) check_momentum_axis(description, freedom, warnings);
    if (description.hamiltonian.dynamics == Dynamics::quantum &&
        bath.bath == Bath::high_temperature)
      check_uncertainty(description, freedom, warnings);
  }
  return warnings;
}

/// With z = hbar omega/(2 k T), an oscillator has <p^2> = m k T z coth z. The two baths give 1 and
/// 1 + z^2/3 for that factor. Here omega^2 is the root mean square of V''/m over the well.
std::optional<std::string> note_on_equilibrium(const Description& description) {
  const Environment& bath = description.environment;
  if (description.hamiltonian.dynamics == Dynamics::classical || !bath.has_friction())
    return std::nullopt;
  const Hamiltonian h = description.hamiltonian.at(description.timeline.end);
  const Grid& grid = description.grid;
  const std::vector<double> heights = tabulate(h.potential, grid, position_axes);
  const std::vector<Index> well = cells_of_the_well(heights, grid);

  double z = 0;
  for (const auto& [index, q, p] : grid.freedoms()) {
    const double thermal_energy =
        substitute(bath.thermal_energy.at(index), {{Variable::time, description.timeline.end}})
            .value();
    if (bath.friction.at(index).vanishes() || !(thermal_energy > 0) || well.empty()) continue;
    const std::vector<double> curvatures = tabulate(
        derivative(derivative(h.potential, coordinate(q)), coordinate(q)), grid, position_axes);
    double total = 0;
    double square = 0;
    for (const Index cell : well) {
      const double weight = std::exp((heights[well.front()] - heights[cell]) / thermal_energy);
      if (weight == 0 || !std::isfinite(curvatures[cell])) continue;
      total += weight;
      square += weight * std::pow(curvatures[cell] / h.mass.at(index), 2);
    }
    z = std::max(z, h.hbar * std::pow(square / total, 0.25) / (2 * thermal_energy));
  }
  const double exact = z / std::tanh(z);
  const double of_classical = 1 - 1 / exact;
  const double of_semiclassical = (1 + z * z / 3) / exact - 1;
  const bool is_semiclassical = bath.bath == Bath::semiclassical;
  const double error = is_semiclassical ? of_semiclassical : of_classical;
  if (!(error > description.accuracy.tolerance.value_or(1e-3))) return std::nullopt;
  const std::string remedy =
      !is_semiclassical && of_semiclassical < of_classical / 2
          ? fmt::format("With environment.bath = \"semiclassical\" it is about {:.2g}",
                        of_semiclassical)
          : "For a colder bath, write the jump operators of the oscillator";
  return fmt::format(
      "at hbar omega/kT = {:.2g}, the equilibrium of this bath is off from the quantum Gibbs state "
      "by about {:.2g} of <p^2>, and rates of escape by more. That is the model's, and is in "
      "no estimate. {}",
      2 * z, error, remedy);
}

}  // namespace wigner
