#pragma once

#include <cuda_runtime_api.h>

#include "core/gpu/device.hpp"
#include "core/gpu/target.hpp"

namespace wigner::gpu {

/// Loads a compiled image into the current context, and sets its array `constants`.
std::unique_ptr<Module> load_module(const std::string& image, std::span<const double> constants,
                                    const Target& target, cudaStream_t stream);

}  // namespace wigner::gpu
