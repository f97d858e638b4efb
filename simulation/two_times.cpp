#include "simulation/two_times.hpp"

#include "core/expression/sampling.hpp"
#include "physics/events.hpp"

namespace wigner {

Sums act_on(State& state, const Stages& stages, double time, const Setup& setup,
            const Probes& probes) {
  const Grid& grid = state.grid();
  Probes all{1};
  all.insert(all.end(), probes.begin(), probes.end());
  // It starts half a kick ahead, as the kicks do nothing.
  const Scheme scheme{{time + 1, 2, time}, {grid.momenta(), 0, 0}, stages};
  const auto propagator =
      setup.backend().compile({grid, scheme, FactoredProbes(all), state.precision()}, state);
  const Sums before = propagator->measure();
  propagator->take_over_at(scheme.timeline, 0, Stagger::half_kick_ahead);
  propagator->advance(1, 1, Stagger::whole_step);
  return before;
}

void TwoTimes::start(const Setup& setup, const State& state, double time) {
  const Description& d = setup.stepped;
  propagators.clear();
  states.clear();
  const auto add_copy = [&]() -> State& {
    states.push_back(setup.backend().make_state(d.grid, state.precision()));
    states.back()->assign(state, state.unit());
    return *states.back();
  };
  for (const Correlation& correlation : d.observables.correlations) {
    // The factors of a stage must be near 1 in any units.
    const ComplexExpression earlier = function_at(time, correlation.earlier);
    const double largest = largest_on(compose(Operation::hypot, {earlier.re, earlier.im}),
                                      points_within(d.region(), 256));
    const double unit = std::isnormal(largest) ? std::ldexp(1, std::ilogb(largest)) : 1;
    const ComplexExpression over_unit{Expression::parameter("1/unit", 1 / unit)};
    for (const Multiply& stage : parts_of_product(earlier * over_unit, d)) {
      State& part = add_copy();
      act_on(part, {stage}, time, setup);
      part.scale(unit);
    }
  }
  if (d.observables.survival) add_copy();
}

void TwoTimes::compile(const Setup& setup, const Scheme& scheme) {
  for (const std::shared_ptr<State>& state : evolving()) {
    const FactoredProbes probes(setup.series.later_probes()[propagators.size() / 2]);
    propagators.push_back(
        setup.backend().compile({state->grid(), scheme, probes, state->precision()}, *state));
  }
}

void TwoTimes::complete(std::vector<Sums>& sums, const std::vector<std::vector<Sums>>& others,
                        State& state, const Description& description) const {
  for (std::size_t row = 0; row < sums.size(); ++row) {
    std::vector<double>& values = sums[row].of_two_times;
    if (description.observables.survival) {
      const double volume = planck_volume(description.grid, description.hamiltonian.hbar);
      values.push_back(row + 1 == sums.size() ? volume * state.overlap(*states.back()) : NAN);
    }
    for (std::size_t part = 0; part < others.size(); part += 2) {
      const std::vector<double>& real = others[part][row].integrals;
      const std::vector<double>& imaginary = others[part + 1][row].integrals;
      const double norm = sums[row].integrals[norm_probe];
      values.insert(values.end(),
                    {(real[1] - imaginary[2]) / norm, (real[2] + imaginary[1]) / norm});
    }
  }
}

}  // namespace wigner
