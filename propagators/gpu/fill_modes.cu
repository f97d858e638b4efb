// Generated: initial_mode(at, parts), with the real and the imaginary part.

#include "propagators/gpu/modes.cuh"

namespace wigner::kernels {

extern "C" __global__ void __launch_bounds__(block_size) fill_modes(Given<Spectra> given) {
  with_own_mode(given, 0, [](PreciseComplex& value, const Point& at) {
    double parts[2];
    initial_mode(at, parts);
    value = {static_cast<Real>(parts[0]), static_cast<Real>(parts[1])};
  });
}

}  // namespace wigner::kernels
