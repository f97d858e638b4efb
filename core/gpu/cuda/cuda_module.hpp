#pragma once

#include <cuda_runtime_api.h>

#include "core/gpu/device.hpp"
#include "core/gpu/target.hpp"

namespace wigner::gpu {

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

}  // namespace wigner::gpu
