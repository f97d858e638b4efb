#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/expression/cuda_emitter.hpp"
#include "core/gpu/kernel_source.hpp"
#include "core/grid.hpp"

namespace wigner {

/// All the device code, which the build embeds.
std::span<const gpu::SourceFile> device_files();

/// Writes the header that a kernel file includes: its sizes, and its expressions as functions.
class SourceBuilder : public CudaEmitter {
 public:
  /// constexpr int name = value;
  void integer(std::string_view name, Index value);

  /// constexpr bool name = value;
  void boolean(std::string_view name, bool value);

  /// first_spectral_axis and last_spectral_axis, for modes.cuh.
  void spectral_axes(AxisRange axes);

  /// __constant__ Complex name[order], the powers of exp(-2 pi i/order).
  void roots_of_unity(std::string_view name, Index order);

  [[nodiscard]] gpu::KernelSource build(std::string_view main_file) const;

 private:
  std::string definitions_;
};

}  // namespace wigner
