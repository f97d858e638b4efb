#pragma once

#include "simulation/setup.hpp"

namespace wigner {

/// Carries out stages on a state, at this time. Returns the integrals of the probes from before.
Sums act_on(State& state, const Stages& stages, double time, const Setup& setup,
            const Probes& probes = {});

/// The states behind the survival and the correlations. For each earlier operator B, the Hermitian
/// parts of B rho follow the same equation as rho does.
class TwoTimes {
 public:
  /// Makes the present the earlier time.
  void start(const Setup& setup, const State& state, double time);

  /// Two for each correlation, and then any of the survival.
  States states;

  /// Those that follow the equation.
  [[nodiscard]] std::span<const std::shared_ptr<State>> evolving() const {
    return std::span(states).first(states.size() / 2 * 2);
  }

  /// One for each of those, or none.
  std::vector<std::unique_ptr<Propagator>> propagators;
  void compile(const Setup& setup, const Scheme& scheme);

  /// From what each propagator has summed at the same steps. The state stands at the last of
  /// those, which alone gets its survival.
  void complete(std::vector<Sums>& sums, const std::vector<std::vector<Sums>>& others, State& state,
                const Description& description) const;
};

}  // namespace wigner
