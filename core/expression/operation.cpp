#include "core/expression/operation.hpp"

#include <cmath>
#include <type_traits>

#include "core/expression/functions.hpp"
#include "core/expression/splines.hpp"

namespace wigner {
namespace {

template <class Function>
constexpr std::size_t arity_of() {
  if constexpr (std::is_invocable_v<Function, double>) return 1;
  if constexpr (std::is_invocable_v<Function, double, double>) return 2;
  if constexpr (std::is_invocable_v<Function, double, double, double>) return 3;
  return 4;
}

template <class Function>
void apply_to_arrays(const OperandArrays& operands, double* results, std::size_t count) {
  const auto [a, b, c, d] = operands;
  for (std::size_t i = 0; i < count; ++i) {
    if constexpr (arity_of<Function>() == 1) results[i] = Function{}(a[i]);
    if constexpr (arity_of<Function>() == 2) results[i] = Function{}(a[i], b[i]);
    if constexpr (arity_of<Function>() == 3) results[i] = Function{}(a[i], b[i], c[i]);
    if constexpr (arity_of<Function>() == 4) results[i] = Function{}(a[i], b[i], c[i], d[i]);
  }
}

/// Along a line of a grid, only the second argument changes. With no array it is 0.
void apply_periodic_spline(const OperandArrays& operands, double* results, std::size_t count) {
  const auto [array, form, a, b] = operands;
  for (std::size_t i = 0; i < count;) {
    const std::size_t first = i;
    const functions::SplineSection section(array[i], static_cast<long long>(form[i]), a[i]);
    do {
      results[i] = array[i] == 0 ? 0 : section.at(b[i]);
      ++i;
    } while (i < count && a[i] == a[first] && array[i] == array[first]);
  }
}

constexpr OperationInfo leaf(Operation operation) { return {operation, "", "", false, 0, nullptr}; }

template <class Function>
constexpr OperationInfo smooth(Operation operation, std::string_view name, std::string_view cuda,
                               Function /*function*/) {
  return {operation, name, cuda, false, arity_of<Function>(), apply_to_arrays<Function>};
}

template <class Function>
constexpr OperationInfo sharp(Operation operation, std::string_view name, std::string_view cuda,
                              Function /*function*/) {
  return {operation, name, cuda, true, arity_of<Function>(), apply_to_arrays<Function>};
}

constexpr double truth(bool value) { return value ? 1 : 0; }

using enum Operation;
namespace f = functions;

// clang-format off
constexpr std::array rows{
  leaf(number), leaf(parameter), leaf(variable), leaf(table),
  smooth(negate,     "",          "-{}",                    [](double a) { return -a; }),
  smooth(add,        "",          "{} + {}",                [](double a, double b) { return a + b; }),
  smooth(subtract,   "",          "{} - {}",                [](double a, double b) { return a - b; }),
  smooth(multiply,   "",          "{} * {}",                [](double a, double b) { return a * b; }),
  smooth(divide,     "",          "{} / {}",                [](double a, double b) { return a / b; }),
  sharp(power,       "pow",       "functions::power({}, {})", [](double a, double b) { return f::power(a, b); }),
  sharp(less,        "",          "{} < {}",                [](double a, double b) { return truth(a < b); }),
  sharp(less_equal,  "",          "{} <= {}",               [](double a, double b) { return truth(a <= b); }),
  sharp(equal,       "",          "{} == {}",               [](double a, double b) { return truth(a == b); }),
  sharp(not_equal,   "",          "{} != {}",               [](double a, double b) { return truth(a != b); }),
  sharp(logical_and, "",          "{} != 0 && {} != 0",     [](double a, double b) { return truth(a != 0 && b != 0); }),
  sharp(logical_or,  "",          "{} != 0 || {} != 0",     [](double a, double b) { return truth(a != 0 || b != 0); }),
  sharp(choose,      "",          "{} != 0 ? {} : {}",      [](double a, double b, double c) { return a != 0 ? b : c; }),
  smooth(sin,        "sin",       "sin({})",                [](double a) { return std::sin(a); }),
  smooth(cos,        "cos",       "cos({})",                [](double a) { return std::cos(a); }),
  smooth(tan,        "tan",       "tan({})",                [](double a) { return std::tan(a); }),
  smooth(sinc,       "sinc",      "functions::sinc({})",    [](double a) { return f::sinc(a); }),
  sharp(asin,        "asin",      "asin({})",               [](double a) { return std::asin(a); }),
  sharp(acos,        "acos",      "acos({})",               [](double a) { return std::acos(a); }),
  smooth(atan,       "atan",      "atan({})",               [](double a) { return std::atan(a); }),
  sharp(atan2,       "atan2",     "atan2({}, {})",          [](double a, double b) { return std::atan2(a, b); }),
  smooth(sinh,       "sinh",      "sinh({})",               [](double a) { return std::sinh(a); }),
  smooth(cosh,       "cosh",      "cosh({})",               [](double a) { return std::cosh(a); }),
  smooth(tanh,       "tanh",      "tanh({})",               [](double a) { return std::tanh(a); }),
  smooth(sech,       "sech",      "functions::sech({})",    [](double a) { return f::sech(a); }),
  smooth(asinh,      "asinh",     "asinh({})",              [](double a) { return std::asinh(a); }),
  sharp(acosh,       "acosh",     "acosh({})",              [](double a) { return std::acosh(a); }),
  sharp(atanh,       "atanh",     "atanh({})",              [](double a) { return std::atanh(a); }),
  smooth(exp,        "exp",       "exp({})",                [](double a) { return std::exp(a); }),
  smooth(expm1,      "expm1",     "expm1({})",              [](double a) { return std::expm1(a); }),
  sharp(log,         "log",       "log({})",                [](double a) { return std::log(a); }),
  sharp(log1p,       "log1p",     "log1p({})",              [](double a) { return std::log1p(a); }),
  sharp(log10,       "log10",     "log10({})",              [](double a) { return std::log10(a); }),
  sharp(sqrt,        "sqrt",      "sqrt({})",               [](double a) { return std::sqrt(a); }),
  smooth(abs,        "abs",       "fabs({})",               [](double a) { return std::fabs(a); }),
  smooth(hypot,      "hypot",     "hypot({}, {})",          [](double a, double b) { return std::hypot(a, b); }),
  smooth(erf,        "erf",       "erf({})",                [](double a) { return std::erf(a); }),
  smooth(erfc,       "erfc",      "erfc({})",               [](double a) { return std::erfc(a); }),
  smooth(min,        "min",       "functions::minimum({}, {})", [](double a, double b) { return f::minimum(a, b); }),
  smooth(max,        "max",       "functions::maximum({}, {})", [](double a, double b) { return f::maximum(a, b); }),
  sharp(floor,       "floor",     "floor({})",              [](double a) { return std::floor(a); }),
  sharp(ceil,        "ceil",      "ceil({})",               [](double a) { return std::ceil(a); }),
  sharp(round,       "round",     "round({})",              [](double a) { return std::round(a); }),
  sharp(mod,         "mod",       "functions::mod({}, {})", [](double a, double b) { return f::mod(a, b); }),
  sharp(sign,        "sign",      "functions::sign({})",    [](double a) { return f::sign(a); }),
  sharp(heaviside,   "heaviside", "functions::heaviside({})", [](double a) { return f::heaviside(a); }),
  sharp(is_finite,   "",          "functions::is_finite({})", [](double a) { return truth(f::is_finite(a)); }),
  smooth(spline,     "",          "functions::spline({}, {}, {}, {})", [](double array, double form, double a, double b) { return f::spline(array, form, a, b); }),
  OperationInfo{periodic_spline, "", "functions::periodic_spline({}, {}, {}, {})", false, 4, apply_periodic_spline},
  smooth(laguerre,   "",          "functions::laguerre({}, {})", [](double n, double u) { return f::laguerre(n, u); }),
};
// clang-format on

constexpr bool table_follows_the_enum() {
  std::size_t position = 0;
  for (const OperationInfo& row : rows) {
    if (static_cast<std::size_t>(row.operation) != position++) return false;
  }
  return rows.back().operation == laguerre;
}
static_assert(table_follows_the_enum());

}  // namespace

std::span<const OperationInfo> all_operations() { return rows; }

const OperationInfo& info(Operation operation) { return rows[static_cast<std::size_t>(operation)]; }

}  // namespace wigner
