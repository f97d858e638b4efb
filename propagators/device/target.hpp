#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <variant>

#include "support/errors.hpp"

namespace wigner::gpu {

/// What NVRTC compiles to: machine code for one architecture, or PTX for the driver to finish.
struct Target {
  int architecture = 0;
  bool ptx = false;

  bool operator==(const Target&) const = default;
};

/// Versions are in CUDA's form: 12040 is 12.4.
struct Versions {
  int nvrtc = 0;
  int driver = 0;
};

inline std::string format_version(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

/// Machine code loads on any driver of NVRTC's major version, so it is preferred. PTX serves a GPU
/// that NVRTC does not know, but needs a driver that is as new as NVRTC.
inline std::variant<Target, Refusal> choose_target(int architecture,
                                                   std::span<const int> known_to_nvrtc,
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
