#pragma once

#include "propagators/gpu/batched_transform.hpp"

namespace wigner {

/// Device memory for both sides of a batch of transforms, and for cuFFT's work.
struct TransformScratch {
  gpu::Memory values;
  gpu::Memory spectra;
  gpu::Memory work;
};

/// How much each mode grows in a normalised transform there and back, in single precision.
///
/// cuFFT's rounded roots of unity make that about 10^-7, and the same at every step, which would
/// heat the state. So it is measured once, as the mean over many pulses, and then divided out.
gpu::Buffer<double> measure_gains(const FftLayout& layout, BatchedTransform& transforms,
                                  const TransformScratch& scratch, gpu::Device& device);

}  // namespace wigner
