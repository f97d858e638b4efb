#include "core/expression/calculus.hpp"

#include "core/expression/separation.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace wigner::testing {
namespace {

double at(const Expression& expression, double x) {
  const Substitution point{{Variable::x, x},
                           {Variable::y, 0.7},
                           {Variable::p_x, -1.3},
                           {Variable::p_y, 0.4},
                           {Variable::time, 0.9}};
  return substitute(expression, point).value();
}

TEST_CASE("every function's derivative agrees with differences") {
  std::vector<std::string> texts{"x*y/(1 + x^2)", "-x^3",          "x^n",
                                 "n^x",           "(x - 1)^(2*n)", "x > 0 ? x^2 : log(-x)",
                                 "x*(x < 1)",     "sinc(x/5)",     "sinc(x - 0.4)"};
  for (const OperationInfo& function : all_operations()) {
    if (function.name.empty()) continue;
    const std::string name(function.name);
    if (name == "acosh") {
      texts.emplace_back("acosh(1 + x*y)");
      continue;
    }
    texts.push_back(name + (function.arity == 1 ? "(x*y)" : "(x*y, 1 - x^2)"));
    if (function.arity == 2) texts.push_back(name + "(1.1 - x^2, x*y)");
  }
  for (const std::string& text : texts) {
    INFO(text);
    const Expression f = expression_of(text);
    const double h = 1e-5;
    check_near(at(derivative(f, Variable::x), 0.4), (at(f, 0.4 + h) - at(f, 0.4 - h)) / (2 * h),
               1e-8);
  }
}

TEST_CASE("a kink has the mean of its slopes, and a jump has none") {
  const auto slope_at_zero = [](const char* text) {
    return at(derivative(expression_of(text), Variable::x), 0);
  };
  CHECK(slope_at_zero("abs(x)") == 0);
  CHECK(slope_at_zero("max(x, 0)") == 0.5);
  CHECK(slope_at_zero("min(x, 3*x)") == 2);
  CHECK(slope_at_zero("heaviside(x)") == 0);
}

constexpr VariableSet left{Variable::x, Variable::y};
constexpr VariableSet right{Variable::p_x, Variable::p_y};

TEST_CASE("sums separate") {
  const Expression whole =
      expression_of(GENERATE("x + p_x", "(x^2 + p_x^2)/(2*m)", "-t*(sin(x) - cos(p_y) + 3)*n", "x",
                             "p_y", "t", "1 - (x*y - (p_x - t)^2)"));
  const Sides sides = split_sum(whole, left, right).value_or(Sides{NAN, NAN});
  CHECK_FALSE(sides.left.variables().meets(right));
  CHECK_FALSE(sides.right.variables().meets(left));
  check_near(at(sides.left + sides.right, 0.4), at(whole, 0.4), 1e-15);
}

TEST_CASE("sums of products separate") {
  const Expression whole =
      expression_of(GENERATE("x*p_y - y*p_x", "y*(x + t*p_x)*p_y", "-(x*p_x)", "(x + p_x)/(y*p_y)",
                             "heaviside(x)*exp(p_x*p_y)"));
  Expression sum = 0;
  for (const Sides& product : split_products(whole, left, right).value_or(std::vector<Sides>{})) {
    CHECK_FALSE(product.left.variables().meets(right));
    CHECK_FALSE(product.right.variables().meets(left));
    sum = sum + product.left * product.right;
  }
  check_near(at(sum, 0.4), at(whole, 0.4), 1e-14);
}

TEST_CASE("what does not separate is not split") {
  for (const char* text : {"x*p_x", "sqrt(x^2 + p_x^2)", "1/(x + p_x)", "x*(y + p_x)"}) {
    CHECK_FALSE(split_sum(expression_of(text), left, right).has_value());
  }
  for (const char* text : {"heaviside(x*p_x)", "1/(x + p_x)", "(x - p_x)^2"}) {
    CHECK_FALSE(split_products(expression_of(text), left, right).has_value());
  }
}

}  // namespace
}  // namespace wigner::testing
