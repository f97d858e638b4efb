#include "core/expression/separation.hpp"

#include "core/expression/tape.hpp"

namespace wigner {
namespace {

using Products = std::vector<Sides>;

/// Beyond this, summing the expression as it stands is cheaper.
constexpr std::size_t most_products = 32;

Products negated(Products products) {
  for (Sides& product : products) product.left = -product.left;
  return products;
}

Products joined(Products a, const Products& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

std::optional<Products> combine(Operation operation, const Products& a, const Products& b) {
  switch (operation) {
    case Operation::negate: return negated(a);
    case Operation::add: return joined(a, b);
    case Operation::subtract: return joined(a, negated(b));
    case Operation::divide:
      if (b.size() > 1) return std::nullopt;
      [[fallthrough]];
    case Operation::multiply: {
      // Multiplied out, the square of a small difference of large terms would cancel.
      if (a.size() > 1 && b.size() > 1) return std::nullopt;
      Products products;
      for (const Sides& first : a) {
        for (const Sides& second : b) {
          products.push_back({compose(operation, {first.left, second.left}),
                              compose(operation, {first.right, second.right})});
        }
      }
      return products;
    }
    default: return std::nullopt;
  }
}

}  // namespace

std::optional<Sides> split_sum(const Expression& expression, VariableSet left, VariableSet right) {
  using Result = std::optional<Sides>;
  return fold<Result>(expression, [&](const Expression& node, const auto& operands) -> Result {
    if (!node.variables().meets(right)) return Sides{node, 0};
    if (!node.variables().meets(left)) return Sides{0, node};
    if (operands.empty()) return std::nullopt;
    const Result& a = operands.front();
    const Result& b = operands.back();
    if (!a || !b) return std::nullopt;

    const Operation operation = node.operation();
    const auto on_each_side = [&](const Sides& first, const Sides& second) {
      return Sides{compose(operation, {first.left, second.left}),
                   compose(operation, {first.right, second.right})};
    };
    const auto is_common_factor = [&](std::size_t operand) {
      return !node.operands()[operand].variables().meets(left | right);
    };
    switch (operation) {
      case Operation::negate: return Sides{-a->left, -a->right};
      case Operation::add:
      case Operation::subtract: return on_each_side(*a, *b);
      case Operation::multiply:
        if (is_common_factor(0)) return on_each_side({a->left, a->left}, *b);
        [[fallthrough]];
      case Operation::divide:
        return is_common_factor(1) ? Result(on_each_side(*a, {b->left, b->left})) : std::nullopt;
      default: return std::nullopt;
    }
  });
}

std::optional<Products> split_products(const Expression& expression, VariableSet left,
                                       VariableSet right) {
  using Result = std::optional<Products>;
  return fold<Result>(expression, [&](const Expression& node, const auto& operands) -> Result {
    if (!node.variables().meets(right)) return Products{{node, 1}};
    if (!node.variables().meets(left)) return Products{{1, node}};
    if (operands.empty()) return std::nullopt;
    const Result& a = operands.front();
    const Result& b = operands.back();
    if (!a || !b) return std::nullopt;
    Result products = combine(node.operation(), *a, *b);
    if (products && products->size() > most_products) return std::nullopt;
    return products;
  });
}

}  // namespace wigner
