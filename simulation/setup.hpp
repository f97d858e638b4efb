#pragma once

#include "observables/health/series_monitor.hpp"
#include "simulation/hardware.hpp"

namespace wigner {

/// With the probes of the series, and as the occasional ones those of the grid's monitor.
Problem problem_of(const Description& description);

/// All that follows from a description before there is a state.
struct Setup {
  /// With room for `spare` beside the run. Throws a KeyError if no propagator can take it.
  Setup(Description given, const SpareMemory& spare);
  Setup(const Setup&) = delete;

  [[nodiscard]] Backend backend() const { return hardware.backend(choice.kind); }

  Description description;
  Description stepped;  ///< The same, prepared.
  Hardware hardware;
  Series series;
  GridMonitor grid_monitor;
  Problem problem;
  Choice choice;
  SeriesMonitor series_monitor;
};

/// Whether to cool a large state on the CPU, which takes longer than anybody waits for a check.
enum class Effort : std::uint8_t { brief, full };

/// The checks of the initial state, which is built for them if need be and if this machine can.
/// Says how far it got. Throws a KeyError.
std::string examine_initial_state(const Description& given, Effort effort,
                                  const Listener& listener);

}  // namespace wigner
