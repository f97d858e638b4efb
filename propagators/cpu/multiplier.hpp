#pragma once

#include <complex>
#include <functional>
#include <memory>

#include "core/grid.hpp"
#include "core/precision.hpp"
#include "core/scheme.hpp"

namespace wigner::cpu {

/// Carries out a Multiply on a few neighbouring sheets at a time, while they are in the cache.
///
/// It transforms in double, whatever the cells are. In single FFTW is hardly faster here, and its
/// rounded roots of unity heat the state at every step.
template <class Real>
class Multiplier {
 public:
  /// Multiply `before` times, show each sheet to those of the two functions that are set, and
  /// multiply `after` times. The spectrum is divided by the size of the sheet. Only a stage over
  /// all momenta can be looked at.
  struct Pass {
    int before = 1;
    std::function<void(Index sheet, const std::complex<double>* spectrum)> see_spectrum = nullptr;
    std::function<void(Index sheet, const double* values)> see_values = nullptr;
    int after = 0;
  };

  static std::unique_ptr<Multiplier> make(const Multiply& stage, const Grid& grid);

  virtual ~Multiplier() = default;
  virtual void apply(Real* state, double time, const Pass& pass) = 0;
};

/// The memory for a multiplier's tables and its workspaces.
double multiplier_bytes(const Multiply& stage, const Grid& grid, Precision precision);

}  // namespace wigner::cpu
