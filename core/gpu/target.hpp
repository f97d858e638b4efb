#pragma once

#include <span>
#include <string>
#include <variant>

#include "core/errors.hpp"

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

std::string format_version(int version);

/// Machine code loads on any driver of NVRTC's major version, so it is preferred. PTX serves a GPU
/// that NVRTC does not know, but needs a driver that is as new as NVRTC.
std::variant<Target, Refusal> choose_target(int architecture, std::span<const int> known_to_nvrtc,
                                            Versions versions);

}  // namespace wigner::gpu
