#include <fmt/format.h>

#include <limits>
#include <numbers>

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
  const double gamma = description.environment.friction[freedom.index];
  const double width = std::sqrt(description.environment.diffusion[p] / gamma);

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
  const double heating =
      bath.diffusion[q] / std::pow(width_of_q(beta), 2) + bath.diffusion[p] / momentum_variance;
  const double gamma = bath.friction[freedom.index];
  if (heating >= uncertainty_margin * gamma) return;
  warnings.push_back(
      {"bath", fmt::format("friction on {} has too little diffusion: its steady state breaks the "
                           "uncertainty relation, and is no quantum state; raise "
                           "environment.temperature until Dp is at least {:.3g}, from {:.3g}",
                           name_of(q), bath.diffusion[p] + (gamma - heating) * momentum_variance,
                           bath.diffusion[p])});
}

}  // namespace

std::vector<Finding> check_steady_state(const Description& description) {
  std::vector<Finding> warnings;
  for (const DegreeOfFreedom& freedom : description.grid.freedoms()) {
    if (description.environment.friction[freedom.index] == 0) continue;
    if (!description.accuracy.is_searched) check_momentum_axis(description, freedom, warnings);
    if (description.hamiltonian.dynamics == Dynamics::quantum) {
      check_uncertainty(description, freedom, warnings);
    }
  }
  return warnings;
}

}  // namespace wigner
