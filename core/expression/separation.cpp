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

std::optional<Products> combine(Operation operation, const Products& a, const Products& b,
                                bool multiplies_out) {
  switch (operation) {
    case Operation::negate: return negated(a);
    case Operation::add: return joined(a, b);
    case Operation::subtract: return joined(a, negated(b));
    case Operation::divide:
      if (b.size() > 1) return std::nullopt;
      [[fallthrough]];
    case Operation::multiply: {
      if (a.size() > 1 && b.size() > 1 && !multiplies_out) return std::nullopt;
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

SortedTerms sort_terms(const Expression& expression, VariableSet left, VariableSet right) {
  return fold<SortedTerms>(
      expression, [&](const Expression& node, const auto& operands) -> SortedTerms {
        if (!node.variables().meets(right)) return {{node, 0}, 0};
        if (!node.variables().meets(left)) return {{0, node}, 0};

        const Operation operation = node.operation();
        const auto term_by_term = [&](const SortedTerms& a, const SortedTerms& b) {
          return SortedTerms{
              {compose(operation, {a.left, b.left}), compose(operation, {a.right, b.right})},
              compose(operation, {a.coupled, b.coupled})};
        };
        const auto common_factor = [&](std::size_t operand) -> std::optional<SortedTerms> {
          const Expression& factor = node.operands()[operand];
          if (factor.variables().meets(left | right)) return std::nullopt;
          return SortedTerms{{factor, factor}, factor};
        };
        switch (operation) {
          case Operation::negate:
            return {{-operands[0].left, -operands[0].right}, -operands[0].coupled};
          case Operation::add:
          case Operation::subtract: return term_by_term(operands[0], operands[1]);
          case Operation::multiply:
            if (const auto factor = common_factor(0)) return term_by_term(*factor, operands[1]);
            [[fallthrough]];
          case Operation::divide:
            if (const auto factor = common_factor(1)) return term_by_term(operands[0], *factor);
            [[fallthrough]];
          default: return {{0, 0}, node};
        }
      });
}

std::optional<Sides> split_sum(const Expression& expression, VariableSet left, VariableSet right) {
  const SortedTerms terms = sort_terms(expression, left, right);
  if (!terms.coupled.is_number(0)) return std::nullopt;
  return Sides{terms.left, terms.right};
}

std::optional<Products> split_products(const Expression& expression, VariableSet left,
                                       VariableSet right, bool multiplies_out) {
  using Result = std::optional<Products>;
  return fold<Result>(expression, [&](const Expression& node, const auto& operands) -> Result {
    if (!node.variables().meets(right)) return Products{{node, 1}};
    if (!node.variables().meets(left)) return Products{{1, node}};
    if (operands.empty()) return std::nullopt;
    const Result& a = operands.front();
    const Result& b = operands.back();
    if (!a || !b) return std::nullopt;
    Result products = combine(node.operation(), *a, *b, multiplies_out);
    if (products && products->size() > most_products) return std::nullopt;
    return products;
  });
}

}  // namespace wigner
