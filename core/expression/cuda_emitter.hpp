#pragma once

#include <optional>
#include "core/expression/expression.hpp"

namespace wigner {

/// An array whose address is one of the constants. A device takes that of a copy of its own.
struct ConstantArray {
  std::size_t constant;
  std::shared_ptr<const std::vector<double>> values;
};

/// Writes expressions as CUDA functions of a `Point`, whose `value` array is indexed by Variable.
///
/// No name from a config reaches the source, and no parameter's value. What depends on parameters
/// alone is worked out on the host, and read from the device array `constants`.
class CudaEmitter {
 public:
  /// double name(const Point& at)
  void function(std::string_view name, const Expression& expression);

  /// void name(const Point& at, double* results), which shares work between the expressions.
  void all_of(std::string_view name, std::span<const Expression> expressions);

  /// double name(int which, const Point& at), which evaluates only the expression asked for.
  void one_of(std::string_view name, std::span<const Expression> expressions);

  /// The array `constants` and all the functions so far.
  [[nodiscard]] std::string source() const;
  [[nodiscard]] const std::vector<double>& constants() const { return constants_; }
  [[nodiscard]] const std::vector<ConstantArray>& arrays() const { return arrays_; }

 private:
  /// Appends the statements that evaluate the expressions, and returns the name of each result.
  std::vector<std::string> statements(std::span<const Expression> expressions);
  std::string constant(const Expression& expression);

  std::string functions_;
  std::vector<double> constants_;
  std::vector<ConstantArray> arrays_;
  std::optional<std::size_t> first_own_;  ///< Within `one_of`, of the constants of an expression.
};

/// Source text for exactly this double.
std::string cuda_literal(double value);

}  // namespace wigner
