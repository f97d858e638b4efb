#pragma once

#include <complex>

#include "initial/kinds.hpp"
#include "propagators/cpu/fftw_transform.hpp"

namespace wigner::initial {

using Wave = std::vector<std::complex<double>>;

/// The sum of conj(a) b.
std::complex<double> inner_product(const Wave& a, const Wave& b);
void add_multiple(Wave& sum, std::complex<double> factor, const Wave& term);
void normalise(Wave& wave);

/// H = K(p) + V(q) for a wavefunction on the host. Its box is a little wider than that of the run,
/// and its points hold twice the momenta of that. Both energies are counted from their minima.
class WaveGrid {
 public:
  WaveGrid(const Equilibrium& equilibrium, const Context& context);

  /// Multiplies the modes of a wave by one value each.
  [[nodiscard]] Wave times_in_momenta(const std::vector<double>& factors, const Wave& wave) const;

  /// (K + potential) wave, for a potential on these points.
  [[nodiscard]] Wave energy_of(const std::vector<double>& values, const Wave& wave) const;

  /// Where its density is above this share of its peak.
  [[nodiscard]] PerAxis<Interval> support_of(const Wave& wave, double height) const;

  /// As a spline, and 0 beyond an open axis.
  [[nodiscard]] Wavefunction function_of(const Wave& wave) const;

  Grid grid;                      ///< Only its positions count.
  std::vector<double> kinetic;    ///< For each mode.
  std::vector<double> potential;  ///< It is capped far above what those momenta can climb.
  double least_potential = 0;

 private:
  std::vector<Index> shape_;
  /// The wave numbers that the waves leave out: those of the least K, so that a ground state is
  /// positive. Its energy could not tell the phases of wells that hardly tunnel.
  Pair carrier_{};
  cpu::FftwTransform<std::complex<double>> transform_;
};

/// The eigenstate of this number, with its energy above the minimum of V. Throws a KeyError if
/// it shares its energy with another.
std::pair<Wave, double> eigenstate_of(const WaveGrid& h, int level, const Context& context);

/// The state of least energy with the mean field of the run.
Wave condensate_in(const WaveGrid& h, const Context& context);

}  // namespace wigner::initial
