#include "core/scheme.hpp"

#include "core/expression/separation.hpp"

namespace wigner {

std::optional<std::array<Multiply, 2>> split_by_freedom(const Multiply& stage) {
  if (stage.spectral != position_axes) return std::nullopt;
  const VariableSet of_x = variables_of(Axis::x) | variables_of(Axis::p_x);
  const VariableSet of_y = variables_of(Axis::y) | variables_of(Axis::p_y);
  const auto phase = split_sum(stage.phase, of_x, of_y);
  const auto damping = split_sum(stage.damping, of_x, of_y);
  if (!phase || !damping) return std::nullopt;
  return std::array{Multiply{{Axis::x, Axis::x}, phase->left, damping->left},
                    Multiply{{Axis::y, Axis::y}, phase->right, damping->right}};
}

}  // namespace wigner
