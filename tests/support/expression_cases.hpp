#pragma once

#include <numbers>
#include <string>
#include <vector>

namespace wigner::testing {

/// An expression with its exact value at x = 3, y = -2, where every parameter is 2.
struct ExpressionCase {
  std::string text;
  double value;
};

inline std::vector<ExpressionCase> expression_cases() {
  using std::numbers::pi;
  // clang-format off
  return {
    {"-x^2", -9}, {"-x**2", -9}, {"2^3^2", 512}, {"2^x^2", 512}, {"2^-1", 0.5}, {"x^-2", 1.0 / 9},
    {"1/2*x**2", 4.5}, {"8^(1/3)", 2}, {"8^(1/x)", 2}, {"sqrt (2)^2", 2}, {"x^0", 1},
    {"y^(2*n)", 16}, {"y^(n + 1)", -8}, {"y^-n", 0.25}, {"y^40", 1099511627776.0}, {"(x + 1)^1.5", 8},
    {"pow(2,3)", 8}, {"pow(y, 3)", -8}, {"min(y,1)", -2}, {"max(y,1)", 1},
    {".5 + 5. + 1e-3*x", 5.503}, {"x - y - 1", 4}, {"12/x/y", -2}, {"--x", 3}, {"+x", 3}, {"x*-y", 6},
    {"y0 + gamma + lambda + double + omega_x + constants + at + v1 + exp(x - 3)", 17},
    {"sin*sin(0*x) + exp", 2},
    {"(x < 3) + 2*(x <= 3) + 4*(x > y) + 8*(y >= x)", 6}, {"(x == 3) + 2*(x != 3)", 1},
    {"x > 0 && y > 0", 0}, {"x > 0 || y > 0 && y > 5", 1}, {"!x + 2*!(x - 3)", 2},
    {"y > 0 ? sqrt(y) : 7", 7}, {"x > 0 ? 5 : 1/0", 5}, {"y > 0 ? 1 : x > 0 ? 2 : 3", 2},
    {"heaviside(x - 3)", 0.5}, {"heaviside(x) - heaviside(y)", 1}, {"sign(x - 3)", 0}, {"sign(y)", -1},
    {"floor(y/4)", -1}, {"abs(y) + fabs(y)", 4}, {"hypot(x, 2*y)", 5},
    {"sin(acos(x/5))", 0.8}, {"cos(asin(x/5))", 0.8}, {"tan(atan(y))", -2},
    {"asin(x/6)", pi / 6}, {"atan(x/3)", pi / 4}, {"atan2(x, -x)", 3 * pi / 4},
    {"sinh(log(x))", 4.0 / 3}, {"cosh(log(x))", 5.0 / 3}, {"tanh(log(x))", 0.8}, {"sech(log(x))", 0.6},
    {"log(x - 1)", std::numbers::ln2}, {"exp(x - 2)", std::numbers::e}, {"log10(97 + x)", 2},
    {"erf(x - 2)", 0.8427007929497149}, {"erfc(x - 2)", 0.15729920705028513},
    {"mod(x, 2)", 1}, {"mod(y, 3)", 1}, {"mod(x, y)", -1}, {"mod(y, 2)", 0}, {"ceil(y/3)", 0},
    {"ceil(x/2)", 2}, {"round(x/2)", 2}, {"round(y/4)", -1}, {"round(x/7)", 0},
    {"asinh(4/x)", 1.0986122886681098}, {"acosh(5/x)", 1.0986122886681098}, {"atanh(x/5)", std::numbers::ln2},
    {"1e20*expm1(1e-20*x)", 3}, {"1e20*log1p(1e-20*x)", 3}, {"sinc(x - 3)", 1}, {"sinc(asin(x/6))", 3 / pi},
    {"Exp(x - 3) + SQRT(x + 1)", 3},
    {"\u2212x\u00a0\u00d7\n2\r\n", -6},
    // With a reciprocal or a fused multiply-add, these would land beside the jump or the edge.
    {"heaviside(x/3 - 1)", 0.5}, {"(x + 46)/49 == 1", 1}, {"sqrt(0.1*x - 0.30000000000000004)", 0},
  };
  // clang-format on
}

}  // namespace wigner::testing
