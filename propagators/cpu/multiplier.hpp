#pragma once

#include <algorithm>
#include <complex>
#include <functional>

#include "core/parallel.hpp"
#include "core/scheme.hpp"

namespace wigner::cpu {

/// On a small grid, to wake a thread and to move the cells to its cache costs more than it saves.
inline int threads_for_a_pass(const Grid& grid) {
  constexpr Index fewest_cells_of_a_thread = 4096;
  return static_cast<int>(
      std::clamp<Index>(grid.cells() / fewest_cells_of_a_thread, 1, omp_get_max_threads()));
}

/// Carries out a Multiply on a few neighbouring slices at a time, while they are in the cache.
///
/// It transforms in double, whatever the cells are. In single FFTW is hardly faster here, and its
/// rounded roots of unity heat the state at every step.
template <class Real>
class Multiplier {
 public:
  /// Multiply `before` times, show each slice to those of the two functions that are set, and
  /// multiply `after` times. The spectrum is divided by the size of the slice. Only a stage over
  /// all momenta can show its slices.
  struct Pass {
    int before = 1;
    std::function<void(Index slice, const std::complex<double>* spectrum)> see_spectrum = nullptr;
    std::function<void(Index slice, const double* values)> see_values = nullptr;
    int after = 0;
  };

  static std::unique_ptr<Multiplier> make(const Multiply& stage, const Grid& grid);

  virtual ~Multiplier() = default;
  virtual void apply(Real* state, double time, const Pass& pass) = 0;
};

/// The memory for a multiplier's tables and its workspaces.
double multiplier_bytes(const Multiply& stage, const Grid& grid, Precision precision);

/// Multiplies each line along one axis of an array by a matrix (point of the result, point of the
/// line). The result may take the place of the source if the matrix is square.
template <class Real>
void multiply_lines(std::span<const double> matrix, Axis along, const GridIndex& extents,
                    const Real* source, Real* result);

}  // namespace wigner::cpu
