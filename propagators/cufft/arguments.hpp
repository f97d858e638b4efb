#pragma once

// The arguments of the kernels in stage.cu and gains.cu. NVRTC reads this file too.

#include "propagators/gpu/arguments.hpp"

namespace wigner::kernels {

/// The side of the square tiles in which slices are transposed.
constexpr int transpose_tile = 32;

struct TransposeArguments {
  Real* state;
  Real* contiguous;  ///< (slice of the batch, point)
  Batch batch;
  int size;
  Offset inner;
};

struct MultiplyArguments {
  Spectra spectra;
  double time;
  double repeats;       ///< How often the stage's factor is applied.
  double scale;         ///< What normalises the transforms.
  const double* gains;  ///< See gains.hpp. Null in double precision.
};

struct GainArguments {
  Real* pulses;
  const Complex* spectra;
  int layout;
  int first_pulse;
  double weight;
  double* gains;
};

}  // namespace wigner::kernels
