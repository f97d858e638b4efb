#pragma once

#include <cuda_runtime_api.h>

#include "propagators/device/device.hpp"
#include "propagators/device/target.hpp"

namespace wigner::gpu {

struct Destroy {
  void operator()(cudaStream_t stream) const { cudaStreamDestroy(stream); }
  void operator()(cudaEvent_t event) const { cudaEventDestroy(event); }
};
using Stream = std::unique_ptr<std::remove_pointer_t<cudaStream_t>, Destroy>;
using Event = std::unique_ptr<std::remove_pointer_t<cudaEvent_t>, Destroy>;

class LoadedModule : public Module {
 public:
  /// Its array `constants`, for the launches from now on.
  virtual void set_constants(std::span<const double> constants) = 0;

  /// The most blocks of this shape that the device can run as one cluster.
  virtual int largest_cluster(const std::string& kernel, const Launch& shape) = 0;
};

/// Loads a compiled image into the current context.
std::unique_ptr<LoadedModule> load_module(const std::string& image, const Target& target,
                                          cudaStream_t stream);

// Every call is checked but those that release something. They run in destructors, and fail only
// once the context is lost, which an earlier call has then reported.

inline void check(cudaError_t status, std::string_view call) {
  if (status == cudaSuccess) return;
  if (status == cudaErrorMemoryAllocation) {
    throw GpuError(
        std::string(call) +
        " failed, as the GPU is out of memory; end what else uses it, or use fewer points");
  }
  throw GpuError(std::string(call) + " failed on the GPU: " + cudaGetErrorString(status));
}

/// `card` is the device's `identity`.
std::unique_ptr<CopyQueue> make_cuda_copy_queue(cudaStream_t kernels, std::string card);
AllToAll nccl_all_to_all(Processes& processes, const std::string& card, cudaStream_t stream);

/// Throws MissingLibrary.
void load_cufft();

std::unique_ptr<RealTransform> plan_cufft(std::span<const std::int64_t> shape, std::int64_t batch,
                                          cudaStream_t stream);

}  // namespace wigner::gpu
