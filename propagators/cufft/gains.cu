// The pulses by which `measure_gains` measures a transform.
// Generated: rows, columns (the extents of a slice; a line has one row).

#include "generated.cuh"
#include "propagators/cufft/arguments.hpp"
#include "propagators/gpu/polar.cuh"

namespace wigner::kernels {

/// A slice that is 0 in all cells but one. Places and heights are spread evenly, by multiples of
/// irrational numbers.
struct Pulse {
  __forceinline__ explicit Pulse(int number)
      : row(static_cast<int>(fraction(number * 0.7548776662466927) * rows)),
        column(static_cast<int>(fraction(number * 0.5698402909980532) * columns)),
        height(static_cast<Real>(1 + fraction(number * 0.41421356237309515))) {}

  static __forceinline__ double fraction(double value) { return value - floor(value); }

  int row;
  int column;
  Real height;
};

/// One thread for each cell of the batch.
extern "C" __global__ void place_pulses(Given<GainArguments> given) {
  constexpr Offset size = Offset{rows} * columns;
  const Offset cell = global_index();
  if (cell >= given.layout * size) return;
  const Pulse pulse(given.first_pulse + static_cast<int>(cell / size));
  given.pulses[cell] = cell % size == pulse.row * Offset{columns} + pulse.column ? pulse.height : 0;
}

/// Adds the weight times the sum over the pulses of Re(mode/its exact value). One thread for each
/// mode. Mode 0 takes only additions, which have no bias.
extern "C" __global__ void add_gains(Given<GainArguments> given) {
  constexpr int row_modes = columns / 2 + 1;
  constexpr double turn = 0x1.921fb54442d18p+2;
  const Offset mode = global_index();
  if (mode == 0 || mode >= Offset{rows} * row_modes) return;
  double sum = 0;
  for (int slice = 0; slice < given.layout; ++slice) {
    const Pulse pulse(given.first_pulse + slice);
    const double turns = static_cast<double>(mode / row_modes * pulse.row % rows) / rows +
                         static_cast<double>(mode % row_modes * pulse.column % columns) / columns;
    const PreciseComplex inverse = polar(1.0 / pulse.height, turn * turns);
    const Complex value = given.spectra[slice * Offset{rows} * row_modes + mode];
    sum += value.re * inverse.re - value.im * inverse.im;
  }
  given.gains[mode] += given.weight * sum;
}

}  // namespace wigner::kernels
