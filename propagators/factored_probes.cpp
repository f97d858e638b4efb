#include "propagators/factored_probes.hpp"

#include <map>

#include "core/expression/separation.hpp"
#include "core/expression/tape.hpp"

namespace wigner {

FactoredProbes::FactoredProbes(const Probes& probes) : probe_count(probes.size()) {
  std::vector<Expression> integrand_of_term;
  for (std::size_t probe = 0; probe < probes.size(); ++probe) {
    const auto products =
        split_products(probes[probe], variables_of(position_axes), variables_of(momentum_axes));
    for (const Sides& product : products.value_or(std::vector<Sides>{{1, probes[probe]}})) {
      terms.push_back({.probe = probe, .weight = product.left, .column = 0});
      integrand_of_term.push_back(product.right);
    }
  }

  const Tape tape(integrand_of_term);
  std::map<std::size_t, std::size_t> column_of_tree;
  for (std::size_t term = 0; term < terms.size(); ++term) {
    const auto [entry, is_new] = column_of_tree.emplace(tape.outputs[term], integrands.size());
    if (is_new) integrands.push_back(integrand_of_term[term]);
    terms[term].column = entry->second;
  }
  terms.push_back({.probe = probe_count, .weight = 1, .column = integrands.size()});
}

std::vector<Expression> FactoredProbes::weights() const {
  std::vector<Expression> result;
  result.reserve(terms.size());
  for (const Term& term : terms) result.push_back(term.weight);
  return result;
}

Sums FactoredProbes::assemble(Step step, std::span<const double> term_sums, double cell_volume,
                              double unit) const {
  Sums sums{.step = step, .integrals = std::vector<double>(probe_count), .square = 0};
  for (std::size_t term = 0; term < terms.size(); ++term) {
    const std::size_t probe = terms[term].probe;
    (probe < probe_count ? sums.integrals[probe] : sums.square) +=
        term_sums[term] * (unit * cell_volume);
  }
  sums.square *= unit;
  return sums;
}

}  // namespace wigner
