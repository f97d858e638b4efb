#include "propagators/factored_probes.hpp"

#include <map>

#include "core/expression/separation.hpp"
#include "core/expression/tape.hpp"

namespace wigner {
namespace {

/// Moves constant factors from the integrand to the weight, so that K and p^2 share a sum.
Sides with_constants_left(Sides product) {
  while (!product.right.variables().empty()) {
    const Operation operation = product.right.operation();
    const std::span<const Expression> operands = product.right.operands();
    if (operation == Operation::add && operands[0].identity() == operands[1].identity()) {
      product = {2 * product.left, operands[0]};
      continue;
    }
    if (operation != Operation::multiply && operation != Operation::divide) break;
    const std::size_t constant =
        operation == Operation::multiply && operands[0].variables().empty() ? 0 : 1;
    if (!operands[constant].variables().empty()) break;
    product = {compose(operation, {product.left, operands[constant]}), operands[1 - constant]};
  }
  return product;
}

}  // namespace

FactoredProbes::FactoredProbes(const Probes& routine, const OccasionalProbes& occasional)
    : probe_count(routine.size() + occasional.probes.size()),
      routine_probes(routine.size()),
      steps_between_full_records(occasional.stride) {
  std::vector<Expression> integrand_of_term;
  for (std::size_t probe = 0; probe < probe_count; ++probe) {
    const Expression& whole =
        probe < routine_probes ? routine[probe] : occasional.probes[probe - routine_probes];
    const auto products =
        split_products(whole, variables_of(position_axes), variables_of(momentum_axes));
    for (const Sides& product : products.value_or(std::vector<Sides>{{1, whole}})) {
      const auto [weight, integrand] = with_constants_left(product);
      terms.push_back({.probe = probe, .weight = weight, .column = 0});
      integrand_of_term.push_back(integrand);
    }
    if (probe < routine_probes) routine_terms = terms.size();
  }

  const Tape tape(integrand_of_term);
  std::map<std::size_t, std::size_t> column_of_tree;
  for (std::size_t term = 0; term < terms.size(); ++term) {
    const auto [entry, is_new] = column_of_tree.emplace(tape.outputs[term], integrands.size());
    if (is_new) integrands.push_back(integrand_of_term[term]);
    terms[term].column = entry->second;
    if (term < routine_terms) routine_integrands = integrands.size();
  }
  terms.insert(terms.begin(), {.probe = probe_count, .weight = 1, .column = integrands.size()});
  ++routine_terms;
}

std::vector<Expression> FactoredProbes::weights() const {
  std::vector<Expression> result;
  result.reserve(terms.size());
  for (const Term& term : terms) result.push_back(term.weight);
  return result;
}

Sums FactoredProbes::assemble(Step step, bool is_full, std::span<const double> term_sums,
                              double cell_volume, double unit) const {
  Sums sums{.step = step,
            .time = 0,
            .integrals = std::vector<double>(routine_probes),
            .square = 0,
            .occasional = std::vector<double>(is_full ? probe_count - routine_probes : 0)};
  const auto sum_of = [&](std::size_t probe) -> double& {
    if (probe < routine_probes) return sums.integrals[probe];
    return probe < probe_count ? sums.occasional[probe - routine_probes] : sums.square;
  };
  for (std::size_t term = 0; term < (is_full ? terms.size() : routine_terms); ++term) {
    sum_of(terms[term].probe) += term_sums[term] * (unit * cell_volume);
  }
  sums.square *= unit;
  return sums;
}

}  // namespace wigner
