#include "core/gpu/target.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace wigner::gpu {

std::string format_version(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

std::variant<Target, Refusal> choose_target(int architecture, std::span<const int> known_to_nvrtc,
                                            Versions versions) {
  int nearest = 0;
  for (const int known : known_to_nvrtc) {
    if (known <= architecture) nearest = std::max(nearest, known);
  }
  if (nearest == 0) {
    return Refusal{fmt::format(
        "NVRTC {} no longer compiles for compute capability {}.{} (build with an older toolkit)",
        format_version(versions.nvrtc), architecture / 10, architecture % 10)};
  }
  const bool ptx = nearest != architecture;
  if (versions.driver < (ptx ? versions.nvrtc : versions.nvrtc / 1000 * 1000)) {
    return Refusal{
        fmt::format("the driver supports CUDA {}, too old for code from NVRTC {} (update it)",
                    format_version(versions.driver), format_version(versions.nvrtc))};
  }
  return Target{nearest, ptx};
}

}  // namespace wigner::gpu
