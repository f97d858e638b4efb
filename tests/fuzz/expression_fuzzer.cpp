// Any bytes are an expression or a SyntaxError, and all that takes a tree takes that one.

#include <cstdint>
#include <stdexcept>

#include "core/expression/calculus.hpp"
#include "core/expression/complex.hpp"
#include "core/expression/cuda_emitter.hpp"
#include "core/expression/evaluator.hpp"
#include "core/expression/parser.hpp"
#include "core/expression/separation.hpp"

namespace wigner {
namespace {

Expression resolve(const Token& name) {
  for (const Axis axis : all_axes) {
    if (name.text == name_of(axis)) return coordinate(axis);
  }
  if (name.text == "i") return Variable::imaginary_unit;
  return name.text == "t" ? Expression(Variable::time) : Expression::parameter(name.text, 1.5);
}

void use(const Expression& expression) {
  const Expression slope = derivative(expression, Variable::x);
  evaluate_at(Tape(std::array{expression, slope}), {{0.3, -0.7, 0, 2}}, 0.5);
  split_sum(expression, variables_of(Axis::x), variables_of(Axis::y));
  split_products(expression, variables_of(position_axes), variables_of(momentum_axes), true);
  CudaEmitter().function("f", slope);
}

void examine(std::string_view text) {
  try {
    use(split_complex(parse_expression(text, resolve)).re);
  } catch (const SyntaxError& error) {
    if (error.pointing_into(text).empty()) throw std::logic_error("an error without words");
  } catch (const std::domain_error&) {  // NOLINT(bugprone-empty-catch): it has no complex form
  }
}

}  // namespace
}  // namespace wigner

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  wigner::examine({reinterpret_cast<const char*>(data), size});
  return 0;
}
