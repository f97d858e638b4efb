#pragma once

#include "core/gpu/device.hpp"
#include "propagators/propagator.hpp"

namespace wigner {

/// cuFFT's real transforms around generated kernels. Takes any problem.
Backend cufft_backend(gpu::Device& device);

/// The most device memory that it needs. Asks nothing of cuFFT, so it works without a GPU.
double cufft_bytes(const Problem& problem);

}  // namespace wigner
