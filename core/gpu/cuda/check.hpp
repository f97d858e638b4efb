#pragma once

#include <cuda_runtime_api.h>

#include <string>
#include <string_view>

#include "core/errors.hpp"

namespace wigner::gpu {

// Every call is checked but those that release something. They run in destructors, and fail only
// once the context is lost, which an earlier call has then reported.

inline void check(cudaError_t status, std::string_view call) {
  if (status == cudaSuccess) return;
  if (status == cudaErrorMemoryAllocation) {
    throw RunError(
        std::string(call) +
        " failed, as the GPU is out of memory; end what else uses it, or use fewer points");
  }
  throw RunError(std::string(call) + " failed on the GPU: " + cudaGetErrorString(status));
}

}  // namespace wigner::gpu
