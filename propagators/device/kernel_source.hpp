#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/expression/cuda_emitter.hpp"
#include "core/precision.hpp"
#include "support/embedded_file.hpp"

namespace wigner::gpu {

/// The path under which device code includes the text that is generated for it.
inline constexpr const char* generated_header = "generated.cuh";

struct KernelSource {
  std::string_view main_file;           ///< The one of `files` to compile.
  std::span<const EmbeddedFile> files;  ///< All that it may include.
  std::string generated;
  std::vector<double> constants;  ///< For the device array of that name. They are not compiled.
  Precision precision = Precision::float64;
  std::vector<ConstantArray> arrays{};  // NOLINT(readability-redundant-member-init): mostly none

  /// The compiler's option that gives device code its type `Real`.
  [[nodiscard]] const char* real_option() const {
    return precision == Precision::float64 ? "-DWIGNER_REAL=double" : "-DWIGNER_REAL=float";
  }
};

}  // namespace wigner::gpu
