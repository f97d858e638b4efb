#include <numbers>

#include "core/expression/bounds.hpp"
#include "core/expression/tape.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace wigner::testing {
namespace {

Expression safe_up_to(double limit, const char* text) {
  return without_overflow(expression_of(text), [&](Variable) { return Interval{-limit, limit}; });
}

double at(const Expression& expression, double x) {
  return substitute(expression, {{Variable::x, x}}).value();
}

TEST_CASE("a value that a double holds is reached through exponentials that it does not") {
  using std::numbers::ln2;
  const auto [text, x, value] = GENERATE(table<const char*, double, double>({
      {"exp(x)/(1 + exp(x))", 900, 1},
      {"exp(x)/(1 + exp(x))^2", 900, 0},
      {"exp(x)/sqrt(1 + exp(2*x))", 400, 1},
      {"sinh(x)/cosh(x)", -900, -1},
      {"cosh(x - 1)*sech(x)", 900, 1 / std::numbers::e},
      {"cosh(x)*exp(-x^2)", 900, 0},
      {"exp(-x^2)/exp(-x^2 - 1)", 100, std::numbers::e},
      {"expm1(x)/(exp(x) + 1)", 900, 1},
      {"10^x/(1 + 10^x)^k*10^x", 400, 1},
      {"sqrt(1 + exp(2*x))/(1 + exp(x))", 500, 1},
      {"exp(x)*(x < 0)", 900, 0},
      {"k*heaviside(-x)*exp(x)", 900, 0},
      {"asinh(exp(x))", 900, 900 + ln2},
      {"asinh(exp(x))", -900, 0},
      {"log(1 + exp(x))", 900, 900},
      {"log1p(exp(x))", 900, 900},
      {"log10(1 + 10^x)", 900, 900},
      {"log(cosh(x))", -900, 900 - ln2},
      {"log(exp(-x^2) + exp(-x^2))", 100, ln2 - 1e4},
      {"sin(exp(x)/(1 + exp(x)) - 1)", 900, 0},
  }));
  INFO(text);
  const Expression safe = safe_up_to(1000, text);
  check_near(at(safe, x), value, 1e-12);
  CHECK(at(safe, 0.3) == at(expression_of(text), 0.3));
}

TEST_CASE("what cannot go wrong stays as it is") {
  const auto [text, limit] = GENERATE(table<const char*, double>({
      {"exp(x)/(1 + exp(x))", 100},
      {"1/(1 + exp(x))", 1000},
      {"3/cosh(x)^2", 1000},
      {"exp(-x^2)*exp(-y^2) + k*x^2", 1000},
  }));
  const Tape both(std::array{safe_up_to(limit, text), expression_of(text)});
  CHECK(both.outputs[0] == both.outputs[1]);
}

}  // namespace
}  // namespace wigner::testing
