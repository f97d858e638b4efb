#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace wigner {

// clang-format off
enum class Operation : std::uint8_t {
  number, parameter, variable, table,
  negate, add, subtract, multiply, divide, power,
  less, less_equal, equal, not_equal, logical_and, logical_or, choose,
  sin, cos, tan, sinc, asin, acos, atan, atan2, sinh, cosh, tanh, sech, asinh, acosh, atanh,
  exp, expm1, log, log1p, log10, sqrt, abs, hypot, erf, erfc,
  min, max, floor, ceil, round, mod, sign, heaviside,
  is_finite, spline, periodic_spline, laguerre,
};
// clang-format on

inline constexpr std::size_t most_operands = 4;
using OperandArrays = std::array<const double*, most_operands>;

/// All that the parser, the evaluator and the CUDA emitter know of an operation.
struct OperationInfo {
  Operation operation;
  std::string_view name;  ///< As a function in a config; empty if it is none.
  std::string_view cuda;  ///< With {} for each operand.

  /// Whether it jumps, or its domain ends, so that the last bit of an operand can matter.
  bool sharp;

  std::size_t arity;
  void (*apply)(const OperandArrays& operands, double* results, std::size_t count);
};

std::span<const OperationInfo> all_operations();
const OperationInfo& info(Operation operation);

}  // namespace wigner
