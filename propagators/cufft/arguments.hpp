#pragma once

// The arguments of the kernels in stage.cu. NVRTC reads this file too.

#include "propagators/gpu/arguments.hpp"

namespace wigner::kernels {

/// The side of the square tiles in which slices are transposed.
constexpr int transpose_tile = 32;

struct TransposeArguments {
  Real* state;
  double* contiguous;  ///< (slice of the batch, point)
  Batch batch;
  int size;
  Offset inner;
};

struct MultiplyArguments {
  Spectra spectra;
  double time;
  double repeats;  ///< How often the stage's factor is applied.
  double scale;    ///< What normalises the transforms.
};

}  // namespace wigner::kernels
