// A polynomial in all coordinates. Its products q p are a linear flow. What else mixes them is a
// sum of functions of sheared positions, each of which is a kick between two shears.

#include <fmt/format.h>

#include "physics/equation.hpp"
#include "physics/quadratures.hpp"
#include "support/errors.hpp"

namespace wigner {
namespace {

Polynomials polynomials_of(const Description& d) {
  if (auto polynomials = as_polynomials(d.hamiltonian.mixed)) return *std::move(polynomials);
  throw KeyError("hamiltonian.mixed",
                 fmt::format("only a polynomial in the coordinates, of a degree up to {}, splits "
                             "into shears and kicks; move any other function of the positions to "
                             "potential and of the momenta to kinetic, or expand it in a series",
                             highest_degree));
}

bool is_bilinear(const Powers& powers) { return is_mixed(powers) && degree_of(powers) == 2; }

bool needs_shears(const Powers& powers) { return is_mixed(powers) && degree_of(powers) > 2; }

}  // namespace

Expression mixed_in_products(const Description& d) {
  return d.hamiltonian.mixed.is_number(0) ? 0 : expression_of(polynomials_of(d));
}

Term mixed_energy(const Description& d) {
  if (d.hamiltonian.mixed.is_number(0)) return {};
  const Polynomials all = polynomials_of(d);
  const auto split = std::make_shared<Quadratures>(terms_where(all, needs_shears), d.grid);
  const Polynomials unmixed = terms_where(all, std::not_fn(is_mixed));

  const auto exponent_of = [&](AxisRange axes, auto has_them) {
    const Expression energy = expression_of(terms_where(unmixed, has_them)) +
                              expression_of(terms_where(split->rest, has_them), split->center);
    return [&d, energy, axes](const Substep& substep) { return bracket(energy, axes, substep, d); };
  };
  const auto sheared = [&d, split] {
    std::vector<ShearedPart> parts;
    for (const auto& [slopes, function] : split->sheared) {
      const auto matrix = Matrix<2>::of(
          [&, &own = slopes](std::size_t i, std::size_t j) { return i == j ? own.at(i) : 0; });
      parts.push_back(
          {Shear::about_center(position_axes, matrix, d.grid),
           [&d, energy = expression_of(function, split->center)](const Substep& substep) {
             return bracket(energy, position_axes, substep, d);
           }});
    }
    return parts;
  };
  const Polynomials with_momenta = terms_where(all, has_momenta);
  Linear linear{
      hamiltonian_flow(terms_where(
          with_momenta, [](const Powers& p) { return !has_positions(p) || is_bilinear(p); })),
      is_of_degree(with_momenta, 2)};
  return {.kick = exponent_of(position_axes, has_positions),
          .drift = exponent_of(momentum_axes, has_momenta),
          .sheared = sheared,
          .linear = [own = std::move(linear)] { return own; }};
}

}  // namespace wigner
