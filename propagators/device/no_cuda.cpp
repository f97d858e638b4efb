// Stands in for the CUDA sources in a build without the toolkit.

#include "propagators/device/device.hpp"

namespace wigner::gpu {

std::string describe_toolkit() { return "not in this build"; }

Survey survey_devices() {
  return {.devices = {},
          .why_none = "this build has no GPU support (it was made without the CUDA Toolkit)"};
}

std::variant<std::unique_ptr<Device>, Refusal> open_device(int /*index*/) {
  return Refusal{survey_devices().why_none};
}

}  // namespace wigner::gpu
