#pragma once

#include <complex>

#include "core/expression/cuda_emitter.hpp"
#include "core/grid.hpp"
#include "propagators/device/kernel_source.hpp"

namespace wigner {

/// All the device code, which the build embeds.
std::span<const EmbeddedFile> device_files();

/// Writes the header that a kernel file includes: its sizes, and its expressions as functions.
class SourceBuilder : public CudaEmitter {
 public:
  explicit SourceBuilder(Precision precision) : precision_(precision) {}

  [[nodiscard]] Precision precision() const { return precision_; }

  /// constexpr int name = value; or an Offset, if it needs one.
  void integer(std::string_view name, Index value);

  /// constexpr bool name = value;
  void boolean(std::string_view name, bool value);

  /// constexpr int name(int j), which gives the jth of these.
  void list(std::string_view name, std::span<const Index> values);

  /// first_spectral_axis and last_spectral_axis, for modes.cuh.
  void spectral_axes(AxisRange axes);

  enum class Memory : std::uint8_t { constant, global };

  /// const Type name[] = values; for a type with two real parts, which must hold them exactly.
  void complex_array(std::string_view type, std::string_view name,
                     std::span<const std::complex<double>> values, Memory memory);

  [[nodiscard]] gpu::KernelSource build(std::string_view main_file) const;

 private:
  Precision precision_;
  std::string definitions_;
};

}  // namespace wigner
