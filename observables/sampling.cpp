#include "observables/sampling.hpp"

#include <fmt/core.h>

#include "core/errors.hpp"
#include "core/expression/evaluator.hpp"
#include "core/scheme.hpp"
#include "observables/series.hpp"

namespace wigner {
namespace {

/// "x = 1, y = 0, t = 2", with the variables that the expression has.
std::string describe(const Expression& expression, const PerAxis<double>& point, double time) {
  std::string text;
  const auto append = [&](Variable variable, std::string_view name, double value) {
    if (!expression.variables().contains(variable)) return;
    text += fmt::format("{}{} = {:.6g}", text.empty() ? "" : ", ", name, value);
  };
  for (const Axis axis : all_axes) append(coordinate(axis), name_of(axis), point[axis]);
  append(Variable::time, "t", time);
  return text.empty() ? "every point" : text;
}

PerAxis<double> point_at(const GridIndex& index, const Grid& grid) {
  PerAxis<double> point;
  for (const Axis axis : all_axes) point[axis] = grid[axis].coordinates()[index[axis]];
  return point;
}

void require_finite_on_grid(const Expression& expression, const std::string& key,
                            std::string_view subject, const Grid& grid, double time) {
  const std::optional<GridIndex> index = find_non_finite(expression, grid, time);
  if (!index) return;
  throw KeyError(key, fmt::format("{} is not finite at {}; soften the singularity, as in "
                                  "1/sqrt(x^2 + a^2), or guard it with condition ? a : b",
                                  subject, describe(expression, point_at(*index, grid), time)));
}

/// V is sampled at x + hbar theta/2, and K at p + hbar lambda/2. Both wave numbers come in both
/// signs, so that covers the samples with the minus sign too.
void require_finite_beyond_grid(const Description& description, bool kinetic, double time) {
  const Hamiltonian& h = description.hamiltonian;
  const Grid& grid = description.grid;
  const std::optional<GridIndex> index =
      find_non_finite(kinetic ? shifted_kinetic(h, +1) : shifted_potential(h, +1), grid, time);
  if (!index) return;

  PerAxis<double> point = point_at(*index, grid);
  std::string reach;
  for (const auto& [freedom, q, p] : freedoms) {
    const Axis shifted = kinetic ? p : q;
    const Axis conjugate = kinetic ? q : p;
    const std::vector<double> waves = grid[conjugate].wave_numbers();
    point[shifted] += h.hbar / 2 * waves[(*index)[conjugate]];
    reach += fmt::format("{}{:.3g} in {}", reach.empty() ? "" : " and ",
                         h.hbar / 2 * waves[(waves.size() - 1) / 2], name_of(shifted));
  }
  throw KeyError(
      kinetic ? "hamiltonian.kinetic" : "hamiltonian.potential",
      fmt::format("{} is not finite at {}; it is sampled between the grid points and beyond the "
                  "box, by up to {}. Make it finite there, with max, min or condition ? a : b, or "
                  "shorten that reach with a wider spacing of the {}",
                  kinetic ? "K" : "V", describe(kinetic ? h.kinetic : h.potential, point, time),
                  reach, kinetic ? "positions" : "momenta"));
}

}  // namespace

void require_finite_hamiltonian(const Description& description, Step step) {
  const Hamiltonian& h = description.hamiltonian;
  const double start = description.timeline.time(step);
  const double end = description.timeline.time(step + 1);
  for (const double time : {start, end}) {
    require_finite_on_grid(h.potential, "hamiltonian.potential", "V", description.grid, time);
    require_finite_beyond_grid(description, false, time);
    if (!h.potential.variables().contains(Variable::time)) break;
  }
  require_finite_on_grid(h.kinetic, "hamiltonian.kinetic", "K", description.grid, start);
  require_finite_beyond_grid(description, true, start + description.timeline.step_size() / 2);
}

void require_finite_observables(const Description& description) {
  const Hamiltonian& h = description.hamiltonian;
  const Grid& grid = description.grid;
  for (const auto& [index, q, p] : freedoms) {
    require_finite_on_grid(slope_on_grid(h.potential, q, grid), "hamiltonian.potential",
                           "the force", grid, 0);
    require_finite_on_grid(slope_on_grid(h.kinetic, p, grid), "hamiltonian.kinetic", "the velocity",
                           grid, 0);
  }
  for (const CustomObservable& custom : description.observables.custom) {
    require_finite_on_grid(custom.weight, custom.key, "this expression", grid, 0);
  }
}

}  // namespace wigner
