#include "core/expression/tape.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <memory_resource>
#include <tuple>
#include <unordered_map>

namespace wigner {
namespace {

/// Equal for equal trees. Two parameters with one value stay apart by their names.
using Signature =
    std::tuple<Operation, std::array<std::size_t, most_operands>, std::uint64_t, std::string_view>;

Signature signature_of(const Tape::Entry& entry) {
  const Expression& node = entry.node;
  const auto leaf = node.operation() == Operation::variable
                        ? static_cast<std::uint64_t>(node.variable())
                        : std::bit_cast<std::uint64_t>(node.table() ? 0.0 : node.value());
  std::array<std::size_t, most_operands> operands{};
  std::ranges::copy(entry.operands, operands.begin());
  return {node.operation(), operands, leaf, node.name()};
}

}  // namespace

Tape::Tape(std::span<const Expression> expressions) {
  constexpr std::size_t usual_size = 64;
  std::array<std::byte, 256 * usual_size> on_the_stack;
  std::pmr::monotonic_buffer_resource memory(on_the_stack.data(), on_the_stack.size());
  std::pmr::unordered_map<const void*, std::size_t> position_of_node(usual_size, &memory);
  std::pmr::map<Signature, std::size_t> position_of_tree(&memory);
  std::pmr::vector<Entry> path(&memory);
  entries.reserve(usual_size / 4);  // A larger block is far slower to get from malloc.
  for (const Expression& root : expressions) {
    path.push_back({root, {}});
    while (!path.empty()) {
      Entry& entry = path.back();
      if (entry.operands.size() < entry.node.operands().size()) {
        entry.operands.reserve(most_operands);
        const Expression& next = entry.node.operands()[entry.operands.size()];
        if (const auto known = position_of_node.find(next.identity());
            known != position_of_node.end()) {
          entry.operands.push_back(known->second);
        } else {
          path.push_back({next, {}});
        }
        continue;
      }
      const auto [tree, is_new] = position_of_tree.emplace(signature_of(entry), entries.size());
      position_of_node[entry.node.identity()] = tree->second;
      if (is_new) entries.push_back(std::move(entry));
      path.pop_back();
    }
    outputs.push_back(position_of_node.at(root.identity()));
  }
}

}  // namespace wigner
