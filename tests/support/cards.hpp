#pragma once

// GPUs with less shared memory than the one at hand.

#include <memory>

#include "propagators/device/device.hpp"

namespace wigner::testing {

/// The limits of an H100, but for its shared memory for a block.
gpu::DeviceInfo card_with(std::size_t shared_kibibytes);

enum class Clusters : std::uint8_t { none, as_it_has };

/// Passes all work on to `device`, and refuses a launch that needs more than this.
std::unique_ptr<gpu::Device> with_shared_memory(gpu::Device& device, std::size_t kibibytes,
                                                Clusters clusters);

}  // namespace wigner::testing
