#include "propagators/gpu/source_builder.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <numbers>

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

void SourceBuilder::roots_of_unity(std::string_view name, Index order,
                                   std::span<const Index> powers, Memory memory) {
  definitions_ += fmt::format("{} const Complex {}[] = {{\n",
                              memory == Memory::constant ? "__constant__" : "__device__", name);
  for (const Index k : powers) {
    // With the extra digits each part rounds correctly, which keeps the drift of the norm least.
    const long double angle = -2 * std::numbers::pi_v<long double> * k / order;
    const auto part = [&](long double value) {
      if (4 * k % order == 0) value = std::round(value);
      return cuda_literal(precision_ == Precision::float64 ? static_cast<double>(value)
                                                           : static_cast<float>(value));
    };
    definitions_ += fmt::format("    {{{}, {}}},\n", part(std::cos(angle)), part(std::sin(angle)));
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
