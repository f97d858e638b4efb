#pragma once

// NVRTC. It needs neither a GPU nor a driver. The first call loads it, or throws MissingLibrary.

#include "propagators/device/kernel_cache.hpp"
#include "propagators/device/kernel_source.hpp"
#include "propagators/device/target.hpp"

namespace wigner::gpu {

int nvrtc_version();
std::vector<int> nvrtc_architectures();

/// A CUBIN or PTX image. The cache key is the source, the options, the target and NVRTC's version.
std::string compile(const KernelSource& source, const Target& target, const KernelCache& cache);

}  // namespace wigner::gpu
