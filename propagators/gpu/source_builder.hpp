#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <limits>

#include "core/expression/cuda_emitter.hpp"
#include "core/grid.hpp"
#include "propagators/device/kernel_source.hpp"
#include "propagators/gpu/arguments.hpp"

namespace wigner {

static_assert(kernels::axis_x == static_cast<int>(Axis::x) &&
              kernels::axis_y == static_cast<int>(Axis::y) &&
              kernels::axis_p_x == static_cast<int>(Axis::p_x) &&
              kernels::axis_p_y == static_cast<int>(Axis::p_y) && kernels::axes == axis_count &&
              kernels::time_variable == static_cast<int>(Variable::time));

/// All the device code, which the build embeds.
std::span<const EmbeddedFile> device_files();

/// Writes the header that a kernel file includes: its sizes, and its expressions as functions.
class SourceBuilder : public CudaEmitter {
 public:
  explicit SourceBuilder(Precision precision) : precision_(precision) {}

  [[nodiscard]] Precision precision() const { return precision_; }

  /// constexpr int name = value; or an Offset, if it needs one.
  void integer(std::string_view name, Index value) {
    const bool is_small = value <= std::numeric_limits<int>::max();
    definitions_ +=
        fmt::format("constexpr {} {} = {};\n", is_small ? "int" : "Offset", name, value);
  }

  /// constexpr bool name = value;
  void boolean(std::string_view name, bool value) {
    definitions_ += fmt::format("constexpr bool {} = {};\n", name, value);
  }

  /// constexpr int name(int j), which gives the jth of these.
  void list(std::string_view name, std::span<const Index> values) {
    if (constexpr std::size_t most_choices = 24; values.size() > most_choices) {
      definitions_ += fmt::format(
          "__device__ constexpr int all_{0}[] = {{{1}}};\n"
          "constexpr int {0}(int j) {{ return j < {2} ? all_{0}[j] : -1; }}\n",
          name, fmt::join(values, ", "), values.size());
      return;
    }
    std::string choices;
    for (std::size_t j = 0; j < values.size(); ++j)
      choices += fmt::format("j == {} ? {} : ", j, values[j]);
    definitions_ += fmt::format("constexpr int {}(int j) {{ return {}-1; }}\n", name, choices);
  }

  /// first_spectral_axis and last_spectral_axis, for modes.cuh.
  void spectral_axes(AxisRange axes) {
    integer("first_spectral_axis", static_cast<int>(axes.first));
    integer("last_spectral_axis", static_cast<int>(axes.last));
  }

  enum class Memory : std::uint8_t { constant, global };

  /// const Type name[] = {values};
  void array(std::string_view type, std::string_view name, std::string_view values, Memory memory) {
    definitions_ +=
        fmt::format("{} const {} {}[] = {{\n{}}};\n",
                    memory == Memory::constant ? "__constant__" : "__device__", type, name, values);
  }

  [[nodiscard]] gpu::KernelSource build(std::string_view main_file) const {
    return {.main_file = main_file,
            .files = device_files(),
            .generated = fmt::format("#pragma once\n#include \"propagators/gpu/common.cuh\"\n\n"
                                     "namespace wigner::kernels {{\n\n{}{}\n}}\n",
                                     definitions_, source()),
            .constants = constants(),
            .precision = precision_,
            .arrays = arrays()};
  }

 private:
  Precision precision_;
  std::string definitions_;
};

}  // namespace wigner
