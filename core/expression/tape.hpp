#pragma once

#include "core/expression/expression.hpp"

namespace wigner {

/// Expressions laid out as a list in which each distinct subtree stands once, after its operands.
/// Every walk over a tree goes through a tape, so none recurses and none repeats shared work.
struct Tape {
  struct Entry {
    Expression node;
    std::vector<std::size_t> operands;  ///< Positions on the tape.
  };

  explicit Tape(std::span<const Expression> expressions);

  std::vector<Entry> entries;
  std::vector<std::size_t> outputs;  ///< The position of each expression; equal trees share one.
};

/// Works rule(node, the results for its operands) from the leaves up to the root.
template <class Result, class Rule>
Result fold(const Expression& root, Rule rule) {
  const Tape tape({&root, 1});
  std::vector<Result> results;
  results.reserve(tape.entries.size());
  for (const Tape::Entry& entry : tape.entries) {
    std::vector<Result> operands;
    operands.reserve(entry.operands.size());
    for (const std::size_t position : entry.operands) operands.push_back(results[position]);
    results.push_back(rule(entry.node, std::move(operands)));
  }
  return results[tape.outputs.front()];
}

}  // namespace wigner
