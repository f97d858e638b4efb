#pragma once

#include <cuda_runtime_api.h>

#include "core/gpu/device.hpp"

namespace wigner::gpu {

/// Throws MissingLibrary.
void load_cufft();

std::unique_ptr<RealTransform> plan_cufft(std::span<const std::int64_t> shape, std::int64_t batch,
                                          Precision precision, cudaStream_t stream);

}  // namespace wigner::gpu
