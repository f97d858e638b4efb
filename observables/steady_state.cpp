#include "observables/steady_state.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "core/gibbs.hpp"

namespace wigner {
namespace {

/// The spectrum exp(-(sigma k)^2/2) of a Gaussian falls to 1e-4 at this sigma k.
constexpr double resolved_widths = 4.3;

/// Friction narrows the momentum to the width sqrt(Dp/gamma). On a grid that cannot resolve that,
/// the rescaling has modes that grow.
void check_resolution(const Description& description, const Freedom& freedom,
                      std::vector<std::string>& warnings) {
  const Axis p = freedom.momentum;
  const AxisGrid& grid = description.grid[p];
  const Environment& bath = description.environment;
  const double width = std::sqrt(bath.diffusion[p] / bath.friction[freedom.index]);
  const double resolved = width * std::numbers::pi / grid.spacing();
  if (resolved >= resolved_widths) return;
  const std::string more_points =
      width == 0
          ? ""
          : fmt::format(
                ", or grid.{}.points to about {:.5g}", name_of(p),
                std::ceil(static_cast<double>(grid.points) * 1.4 * resolved_widths / resolved));
  warnings.push_back(fmt::format(
      "friction narrows {} towards a width of {:.3g}, which the spacing {:.3g} cannot resolve, so "
      "a long run goes wrong; raise environment.temperature{}",
      name_of(p), width, grid.spacing(), more_points));
}

/// A Gibbs state with the variances sq and sp is heated at the relative rate Dx/sq + Dp/sp, and
/// cooled at the rate gamma. If cooling still wins where sq sp = hbar^2/4, it ends below that.
void check_uncertainty(const Description& description, const Freedom& freedom,
                       std::vector<std::string>& warnings) {
  const Axis q = freedom.position;
  const Axis p = freedom.momentum;
  const Hamiltonian& h = description.hamiltonian;
  const Environment& bath = description.environment;
  const GibbsDistribution positions(h.potential, description.grid, position_axes);
  const GibbsDistribution momenta(h.kinetic, description.grid, momentum_axes);
  const double range = positions.range() + momenta.range();
  if (range == 0) return;

  // In a field, [p_x, p_y] = i hbar B sets a least width for the momenta too.
  const auto tightest_area = [&](double beta) {
    const double area = std::sqrt(positions.variance(q, beta) * momenta.variance(p, beta));
    if (h.field == 0) return area;
    return std::min(
        area, std::sqrt(momenta.variance(Axis::p_x, beta) * momenta.variance(Axis::p_y, beta)) /
                  std::abs(h.field));
  };
  const double beta = beta_where(tightest_area, h.hbar / 2, range);
  const auto heating_of = [&](Axis axis, double variance) {
    return bath.diffusion[axis] == 0 ? 0 : bath.diffusion[axis] / variance;
  };
  const double momentum_variance = momenta.variance(p, beta);
  const double heating =
      heating_of(q, positions.variance(q, beta)) + heating_of(p, momentum_variance);
  const double gamma = bath.friction[freedom.index];
  if (heating >= 0.99 * gamma) return;
  warnings.push_back(fmt::format(
      "friction on {} has too little diffusion: its steady state breaks the uncertainty relation, "
      "and is no quantum state; raise environment.temperature until Dp is at least {:.3g}, from "
      "{:.3g}",
      name_of(q), bath.diffusion[p] + (gamma - heating) * momentum_variance, bath.diffusion[p]));
}

}  // namespace

std::vector<std::string> check_steady_state(const Description& description) {
  std::vector<std::string> warnings;
  for (const Freedom& freedom : description.grid.freedoms()) {
    if (description.environment.friction[freedom.index] == 0) continue;
    check_resolution(description, freedom, warnings);
    if (description.hamiltonian.dynamics == Dynamics::quantum) {
      check_uncertainty(description, freedom, warnings);
    }
  }
  return warnings;
}

}  // namespace wigner
