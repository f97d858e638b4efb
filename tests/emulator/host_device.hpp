#pragma once

#include <memory>

#include "propagators/device/device.hpp"

namespace wigner::emulator {

/// A Device that needs no GPU. The host compiler builds the very source that NVRTC would get, with
/// the undefined-behaviour sanitizer; fibres run it; FFTW stands in for cuFFT.
std::unique_ptr<gpu::Device> make_host_device();

}  // namespace wigner::emulator
