#include "core/expression/parser.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/expression_cases.hpp"
#include "tests/support/fixtures.hpp"

namespace wigner::testing {
namespace {

double value_of(std::string_view text) {
  return substitute(expression_of(text), {{Variable::x, 3}, {Variable::y, -2}}).value();
}

std::string fault_in(std::string_view text) {
  try {
    expression_of(text);
  } catch (const SyntaxError& error) {
    return error.pointing_into(text);
  }
  return "";
}

TEST_CASE("expressions have their mathematical values") {
  for (const auto& [text, value] : expression_cases()) {
    INFO(text);
    check_near(value_of(text), value, 1e-15);
  }
}

TEST_CASE("no function hides a NaN") {
  for (const char* text : {"min(sqrt(y), 1)", "min(1, sqrt(y))", "max(sqrt(y), 1)",
                           "max(1, sqrt(y))", "sign(sqrt(y))", "heaviside(sqrt(y))"}) {
    INFO(text);
    CHECK(std::isnan(value_of(text)));
  }
}

TEST_CASE("a syntax error gives the column and what to write") {
  const auto [text, column, remedy] = GENERATE(table<const char*, const char*, const char*>({
      {"2x", "column 2:", "write 2*x"},
      {"(x + 1)(x - 1)", "column 8:", "write )*("},
      {"sin(x", "column 6:", "')' is missing"},
      {"x)", "column 2:", "check the brackets"},
      {"np.exp(x)", "column 1:", "write exp without 'np.'"},
      {"omega(x + 1)", "column 1:", "write omega*(...)"},
      {"atan2(x)", "column 1:", "write atan2(a, b)"},
      {"0,5*x", "column 2:", "decimals with a point"},
      {"0 < x < 1", "column 7:", "a < b && b < c"},
      {"x > 0 and y > 0", "column 7:", "&&"},
      {"x > 0 ? 1", "column 10:", "':' is missing"},
      {"\u2212x\u00b2", "column 3:", "write ^2"},
      {"x +", "column 4:", "a value is missing"},
      {"", "column 1:", "a value is missing"},
      {"1e999", "column 1:", "out of range"},
  }));
  check_contains(fault_in(text), column);
  check_contains(fault_in(text), remedy);
}

TEST_CASE("an unknown function gets a guess only if that is sure") {
  const auto [name, remedy] = GENERATE(table<std::string, const char*>({
      {"ln", "did you mean log?"},
      {"arctan", "did you mean atan?"},
      {"arcsinh", "did you mean asinh?"},
      {"sqtr", "did you mean sqrt?"},
      {"coth", "the functions are"},
      {"log2", "the functions are"},
      {"erfi", "the functions are"},
  }));
  const Overrides overrides{"hamiltonian.potential=" + name + "(x)"};
  check_contains(message_of<InputError>([&] { description_with(overrides); }),
                 "unknown function '" + name + "'; " + remedy);
}

TEST_CASE("a syntax error marks its place") {
  check_contains(fault_in("1 + 2x"), "\n    1 + 2x\n         ^");
}

TEST_CASE("expressions may be 200 deep and 64 KiB long") {
  const auto nested = [](std::size_t depth) {
    return std::string(depth, '(') + "x" + std::string(depth, ')');
  };
  CHECK(value_of(nested(200)) == 3);
  check_contains(fault_in(nested(201)), "limit of 200");
  check_contains(fault_in(std::string(60000, '-') + "x"), "limit of 200");

  std::string sum = "x";
  for (int term = 1; term < 32768; ++term) sum += "+x";
  CHECK(value_of(sum) == 3 * 32768);
  check_contains(fault_in(sum + "+x"), "limit of 64 KiB");
}

}  // namespace
}  // namespace wigner::testing
