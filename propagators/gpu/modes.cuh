#pragma once

// Generated: first_spectral_axis, last_spectral_axis.

#include "generated.cuh"

namespace wigner::kernels {

/// Calls work(value, at) for this thread's mode, in a launch with a thread for each.
template <class Work>
__forceinline__ void with_own_mode(const Spectra& spectra, double time, Work work) {
  const Offset element = global_index();
  if (element >= static_cast<Offset>(spectra.batch.count) * spectra.modes) return;

  // There are fewer than 2^31 slices, and modes in a batch, which keeps division cheap.
  int slice = static_cast<int>(spectra.batch.first) + static_cast<int>(element) / spectra.modes;
  int mode = static_cast<int>(element) % spectra.modes;
  Point at(time);
#pragma unroll
  for (int axis = axes - 1; axis >= 0; --axis) {
    const int points = spectra.grid.points[axis];
    const int extent = axis == last_spectral_axis ? points / 2 + 1 : points;
    int& remaining = first_spectral_axis <= axis && axis <= last_spectral_axis ? mode : slice;
    at.place(spectra.grid, axis, remaining % extent);
    remaining /= extent;
  }
  work(spectra.values[element], at);
}

}  // namespace wigner::kernels
