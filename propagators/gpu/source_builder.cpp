#include "propagators/gpu/source_builder.hpp"

#include <fmt/format.h>

#include <limits>

#include "propagators/gpu/arguments.hpp"

namespace wigner {

static_assert(kernels::axis_x == static_cast<int>(Axis::x) &&
              kernels::axis_y == static_cast<int>(Axis::y) &&
              kernels::axis_p_x == static_cast<int>(Axis::p_x) &&
              kernels::axis_p_y == static_cast<int>(Axis::p_y) && kernels::axes == axis_count &&
              kernels::time_variable == static_cast<int>(Variable::time));

void SourceBuilder::integer(std::string_view name, Index value) {
  const bool is_small = value <= std::numeric_limits<int>::max();
  definitions_ += fmt::format("constexpr {} {} = {};\n", is_small ? "int" : "Offset", name, value);
}

void SourceBuilder::boolean(std::string_view name, bool value) {
  definitions_ += fmt::format("constexpr bool {} = {};\n", name, value);
}

void SourceBuilder::list(std::string_view name, std::span<const Index> values) {
  std::string choices;
  for (std::size_t j = 0; j < values.size(); ++j)
    choices += fmt::format("j == {} ? {} : ", j, values[j]);
  definitions_ += fmt::format("constexpr int {}(int j) {{ return {}-1; }}\n", name, choices);
}

void SourceBuilder::spectral_axes(AxisRange axes) {
  integer("first_spectral_axis", static_cast<int>(axes.first));
  integer("last_spectral_axis", static_cast<int>(axes.last));
}

void SourceBuilder::complex_array(std::string_view type, std::string_view name,
                                  std::span<const std::complex<double>> values, Memory memory) {
  definitions_ +=
      fmt::format("{} const {} {}[] = {{\n",
                  memory == Memory::constant ? "__constant__" : "__device__", type, name);
  for (const std::complex<double> value : values) {
    definitions_ +=
        fmt::format("    {{{}, {}}},\n", cuda_literal(value.real()), cuda_literal(value.imag()));
  }
  definitions_ += "};\n";
}

gpu::KernelSource SourceBuilder::build(std::string_view main_file) const {
  return {.main_file = main_file,
          .files = device_files(),
          .generated = fmt::format("#pragma once\n#include \"propagators/gpu/common.cuh\"\n\n"
                                   "namespace wigner::kernels {{\n\n{}{}\n}}\n",
                                   definitions_, source()),
          .constants = constants(),
          .precision = precision_};
}

}  // namespace wigner
