// Checks of the rates, the operators, the tables and the mean field.

#include <fmt/format.h>

#include "core/expression/evaluator.hpp"
#include "core/expression/sampling.hpp"
#include "core/points.hpp"
#include "core/shifts.hpp"
#include "physics/checks.hpp"
#include "physics/equation.hpp"
#include "physics/events.hpp"
#include "physics/preparation.hpp"
#include "physics/quadratures.hpp"
#include "support/errors.hpp"

namespace wigner {
namespace {

/// The first of the telling times at which the value has the fault, and that value.
std::optional<Pair> find_in_time(const Expression& function, const Description& d, auto has_fault) {
  const Points points = telling_times(function, d.region().time);
  const std::vector<double> values = evaluate_on(function, points);
  const double rounding = 1e-12 * largest_on(function, points);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (has_fault(values[i], rounding)) return Pair{points.times[i], values[i]};
  }
  return std::nullopt;
}

void require_valid_rates(const Description& d) {
  const auto require = [&](const Expression& rate, const std::string& key, bool may_be_negative) {
    if (rate.variables().empty()) return;
    const auto fault = find_in_time(rate, d, [=](double value, double rounding) {
      return !std::isfinite(value) || (!may_be_negative && value < -rounding);
    });
    if (!fault) return;
    throw KeyError(key,
                   fmt::format("this is {} at t = {:.6g}; {}",
                               std::isfinite((*fault)[1]) ? "negative" : "not finite", (*fault)[0],
                               std::isfinite((*fault)[1]) ? "write max(0, ...) around it"
                                                          : "guard it with condition ? a : b"));
  };
  const Environment& bath = d.environment;
  for (const auto& [index, q, p] : d.grid.freedoms()) {
    require(bath.friction.at(index), "environment.friction", false);
    require(bath.thermal_energy.at(index), "environment.temperature", false);
    require(bath.diffusion[q], "environment.position_diffusion", false);
    require(bath.diffusion[p], "environment.momentum_diffusion", false);
  }
  for (const Jump& jump : bath.jumps) require(jump.rate, jump.key + ".rate", false);
  for (const ScaledPolynomial& part : as_polynomials(d.hamiltonian.mixed).value_or(Polynomials{}))
    require(part.factor, "hamiltonian.mixed", true);
  if (d.mean_field) {
    require(d.mean_field->contact, "mean_field.contact", true);
    require(d.mean_field->poisson, "mean_field.poisson", true);
  }
  if (bath.bath == Bath::semiclassical && bath.has_friction() &&
      find_in_time(bath.thermal_energy[0], d, [](double value, double) { return value <= 0; })) {
    throw KeyError("environment.temperature",
                   "the semiclassical bath is a series in hbar omega/kT, so this must be above 0; "
                   "for a cold bath, write the jump operators of the oscillator");
  }
}

void require_period(const Expression& function, const std::string& key, const Description& d) {
  for (const auto& [index, q, p] : d.grid.freedoms()) {
    if (!d.grid[q].is_periodic() || has_period_of(q, function, d)) continue;
    throw KeyError(key, fmt::format("grid.{0} is periodic, so this must repeat when {0} moves by "
                                    "{1:.9g}; write it with sin, cos or mod, or change the period",
                                    name_of(q), d.grid[q].length()));
  }
}

/// Of a function of the positions or of the momenta that acts on the state.
void require_valid_operator(const ComplexExpression& f, const std::string& key, double time,
                            const Description& d) {
  const Expression size = compose(Operation::hypot, {f.re, f.im});
  require_finite_on_grid(size, key, "this", d.grid, time);
  if (d.hamiltonian.dynamics == Dynamics::quantum)
    require_finite_where_shifted(size, key, "this", d.grid, d.hamiltonian.hbar, axes_of(f), time);
  if (d.hamiltonian.field != 0 && axes_of(f) == momentum_axes) {
    throw KeyError(key,
                   "in a magnetic field p_x and p_y do not commute, so a function of them is no "
                   "simple factor; write the field as hamiltonian.mixed, with canonical momenta");
  }
}

/// An operator may gain a phase over a period, as exp(i k x) does, but for a state on a ring.
void require_period_up_to_a_phase(const ComplexExpression& f, const std::string& key,
                                  const Description& d) {
  for (const auto& [index, q, p] : d.grid.freedoms()) {
    if (!d.grid[q].is_periodic()) continue;
    const Expression further = coordinate(q) + Expression(d.grid[q].length() / std::numbers::pi);
    const ComplexExpression product =
        d.grid[p].is_discrete() ? f : f * conjugate(substitute(f, {{coordinate(q), further}}));
    require_period(product.re + std::numbers::sqrt2 * product.im, key, d);
  }
}

void require_valid_event(const Event& event, const Description& d) {
  // This lets through two slits whose tails overlap a little.
  constexpr double largest_size = 1.01;
  const std::string key = event.key_of_function();
  const double time = std::max(event.times.front(), d.timeline.start);
  require_valid_operator(event.function, key, time, d);
  if (!event.is_a_filter) {
    const Expression phase = -event.function.re / Expression(d.hamiltonian.hbar);
    require_period_up_to_a_phase(polar(1, phase), key, d);
    return;
  }
  require_period_up_to_a_phase(event.function, key, d);
  const auto [re, im] = function_at(time, event.function);
  const double size = std::ranges::max(
      tabulate(compose(Operation::hypot, {re, im}), d.grid, axes_of(event.function)));
  if (size <= largest_size) return;
  throw KeyError(key, fmt::format("its size reaches {0:.4g}, but a filter cannot pass more than "
                                  "all; divide it by {0:.4g}",
                                  size));
}

void require_linear_jumps_to_fit(const Description& d) {
  for (const Jump& jump : d.environment.jumps) {
    if (!is_linear(jump) || !d.grid.has_a_period()) continue;
    Description alone = d;
    alone.environment.jumps = {jump};
    for (const LinearPart& part : flow_of_linear_jumps(alone)) {
      for (const auto& [index, q, p] : d.grid.freedoms()) {
        const auto grows = [&, &axis = q](Axis row) { return part.rates[row][axis] != 0; };
        const bool has_no_period = d.grid[q].is_periodic() && std::ranges::any_of(all_axes, grows);
        const bool leaves_the_ring = d.grid[p].is_discrete() && part.diffusion[p][p] != 0;
        if (!has_no_period && !leaves_the_ring) continue;
        throw KeyError(jump.key + ".operator",
                       fmt::format("grid.{0} is periodic, and this grows with {0}; write it with "
                                   "sin, cos or exp(i*...)",
                                   name_of(q)));
      }
    }
  }
}

void require_mixed_to_fit(const Description& d) {
  require_period(mixed_in_products(d), "hamiltonian.mixed", d);
  for (const auto& [index, q, p] : d.grid.freedoms()) {
    const auto needs_a_shear = [axis = static_cast<std::size_t>(p)](const Powers& powers) {
      return is_mixed(powers) && degree_of(powers) > 2 && powers.at(axis) > 0;
    };
    if (!d.grid[q].is_periodic() ||
        terms_where(as_polynomials(d.hamiltonian.mixed).value_or(Polynomials{}), needs_a_shear)
            .empty())
      continue;
    throw KeyError("hamiltonian.mixed",
                   fmt::format("a term that mixes {1} with a position needs a shear of {0} unless "
                               "it is of the second degree, and {0} is periodic; keep to products "
                               "of two coordinates",
                               name_of(q), name_of(p)));
  }
}

void require_valid_mean_field(const MeanField& field, const Description& d) {
  const auto is_open = [&](const DegreeOfFreedom& a) { return !d.grid[a.position].is_periodic(); };
  if (!field.poisson.vanishes() && std::ranges::any_of(d.grid.freedoms(), is_open)) {
    throw KeyError(
        "mean_field.poisson",
        fmt::format(
            "this needs a period on every position axis; set periodic = true, or "
            "give the free potential as pair: {}",
            d.grid.has(Axis::y) ? "-poisson/(4*pi)*log(x^2 + y^2 + a^2)" : "-poisson/2*abs(x)"));
  }
  if (!d.observables.correlations.empty()) {
    throw KeyError(d.observables.correlations.front().key,
                   "the quantum regression theorem needs an equation that is linear in the state, "
                   "and a mean field is not; give the state a weak kick, and follow the average");
  }
  Region separations = d.region();
  for (Interval& span : separations.axes.values) span = {0, span.width()};
  separations.axes[Axis::y].least = -separations.axes[Axis::y].most;
  const Points points = points_within(separations, 256);
  const Expression mirrored = substitute(field.pair, {{Variable::x, -Expression(Variable::x)},
                                                      {Variable::y, -Expression(Variable::y)}});
  if (largest_on(field.pair - mirrored, points) > 1e-9 * largest_on(field.pair, points)) {
    throw KeyError("mean_field.pair",
                   "this must stay the same when the separation changes its sign, or no energy "
                   "would belong to it; write it with x^2, abs(x) or hypot(x, y)");
  }
}

}  // namespace

void require_valid_terms(const Description& description) {
  const Description& d = description;
  require_valid_rates(d);
  for (const Jump& jump : d.environment.jumps) {
    if (is_linear(jump)) continue;
    require_valid_operator(jump.function, jump.key + ".operator", d.timeline.start, d);
    require_period_up_to_a_phase(jump.function, jump.key + ".operator", d);
  }
  require_linear_jumps_to_fit(d);
  for (const Event& event : d.events) require_valid_event(event, d);
  for (const auto& [key, name, later, earlier] : d.observables.correlations) {
    require_valid_operator(earlier, key + ".earlier", d.timeline.start, d);
    require_finite_on_grid(later.re + later.im, key + ".later", "this", d.grid, d.timeline.start);
    require_period(earlier.re + std::numbers::sqrt2 * earlier.im, key + ".earlier", d);
    require_period(later.re + std::numbers::sqrt2 * later.im, key + ".later", d);
  }
  if (!d.hamiltonian.mixed.is_number(0)) require_mixed_to_fit(d);
  if (d.mean_field) require_valid_mean_field(*d.mean_field, d);

  require_period(d.hamiltonian.potential, "hamiltonian.potential", d);
  require_period(d.environment.absorption, "environment.absorption", d);
  for (const CustomObservable& custom : d.observables.custom)
    require_period(custom.weight, custom.key, d);
  for (const Component& component : d.initial) {
    if (const auto* const state = std::get_if<Equilibrium>(&component.state))
      require_period(state->potential, component.key + ".potential", d);
  }

  for (const auto& [name, is_beyond] : d.preparation.beyond_tables) {
    if (!is_beyond.variables().within({Variable::time})) continue;
    const auto fault = find_in_time(is_beyond, d, [](double value, double) { return value != 0; });
    if (!fault) continue;
    throw KeyError(
        "tables." + name,
        fmt::format("the run needs this table beyond its range, as at t = {:.6g}; extend "
                    "it, or guard it, as in t < 5 ? {}(t) : 0",
                    (*fault)[0], name));
  }
}

}  // namespace wigner
