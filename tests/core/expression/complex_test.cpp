#include "core/expression/complex.hpp"

#include <complex>

#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace wigner::testing {
namespace {

using Complex = std::complex<double>;

Complex value_of(const std::string& text, Complex z) {
  const ComplexExpression parts = substitute(split_complex(expression_of(text)),
                                             {{Variable::x, z.real()}, {Variable::y, z.imag()}});
  return {parts.re.value(), parts.im.value()};
}

TEST_CASE("complex functions have the principal values of the standard library") {
  const Complex z =
      GENERATE(Complex(0.7, 0.4), Complex(-1.3, 2.1), Complex(-0.2, -1.7), Complex(3, -0.5));
  const Complex i(0, 1);
  const std::vector<std::pair<std::string, Complex>> cases{
      {"-Z", -z},
      {"Z*Z - 3*Z", z * z - 3.0 * z},
      {"(1 + i)/Z", (1.0 + i) / z},
      {"Z^-3", std::pow(z, -3)},
      {"Z^1.5", std::pow(z, 1.5)},
      {"2^Z", std::pow(2.0, z)},
      {"Z^(Z + i)", std::pow(z, z + i)},
      {"abs(Z)", std::abs(z)},
      {"sqrt(Z)", std::sqrt(z)},
      {"exp(Z)", std::exp(z)},
      {"log(Z)", std::log(z)},
      {"log10(Z)", std::log10(z)},
      {"sin(Z)", std::sin(z)},
      {"cos(Z)", std::cos(z)},
      {"tan(Z)", std::tan(z)},
      {"sinh(Z)", std::sinh(z)},
      {"cosh(Z)", std::cosh(z)},
      {"tanh(Z)", std::tanh(z)},
      {"sech(Z)", 1.0 / std::cosh(z)},
      {"asin(Z)", std::asin(z)},
      {"acos(Z)", std::acos(z)},
      {"atan(Z)", std::atan(z)},
      {"asinh(Z)", std::asinh(z)},
      {"acosh(Z)", std::acosh(z)},
      {"atanh(Z)", std::atanh(z)},
      {"expm1(Z)", std::exp(z) - 1.0},
      {"log1p(Z)", std::log(1.0 + z)},
      {"sinc(Z)", std::sin(z) / z},
      {"x > 0 ? Z : i", z.real() > 0 ? z : i},
      {"max(abs(Z), 1)", std::max(std::abs(z), 1.0)}};
  for (auto [text, expected] : cases) {
    for (std::size_t at = 0; (at = text.find('Z')) != std::string::npos;)
      text.replace(at, 1, "(x + i*y)");
    CAPTURE(text, z);
    CHECK(std::abs(value_of(text, z) - expected) < 1e-13 * std::max(1.0, std::abs(expected)));
  }
}

TEST_CASE("a vortex is 0 at its core, whatever its power") {
  for (const char* text : {"(x + i*y)^2", "(x + i*y)^charge", "sqrt(x + i*y)"})
    CHECK(value_of(text, 0) == 0.0);
}

TEST_CASE("what has no complex form is refused by name") {
  check_contains(message_of<std::domain_error>([] { value_of("min(i*x, 1)", 1); }), "min");
  check_contains(message_of<std::domain_error>([] { value_of("i*x < 1", 1); }), "comparison");
}

}  // namespace
}  // namespace wigner::testing
