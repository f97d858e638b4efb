#pragma once

#include "propagators/device/device.hpp"

namespace wigner::emulator {

using Kernel = void (*)(const void* arguments);

/// Runs the clusters one after another, with a fibre for each thread. A thread runs until it meets
/// a barrier, so one that is missing lets it read what its neighbours have not yet written. Shared
/// memory starts as NaN, and odd blocks take their threads in reverse, as odd clusters do their
/// blocks.
void run_kernel(Kernel kernel, const gpu::Launch& launch, const void* arguments);

}  // namespace wigner::emulator
