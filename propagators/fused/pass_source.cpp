#include "propagators/fused/pass_source.hpp"

#include <map>
#include <numeric>

#include "propagators/fft_layout.hpp"

namespace wigner::fused {
namespace {

/// The roots g s of this order, as (g, s). Each plan of a search needs much the same ones.
const std::string& text_of_roots(Index order, Index first_g, Split extents, Precision precision) {
  thread_local std::map<std::tuple<Index, Index, Index, Precision>, std::string> texts;
  const auto [entry, is_new] = texts.try_emplace({order, first_g, extents.groups, precision});
  for (Index g = first_g; is_new && g < first_g + extents.groups; ++g) {
    for (Index s = 0; s < extents.sequences; ++s) {
      const std::complex<double> root = root_of_unity(g * s, order, precision);
      entry->second +=
          fmt::format("    {{{}, {}}},\n", cuda_literal(root.real()), cuda_literal(root.imag()));
    }
  }
  return entry->second;
}

}  // namespace

Index stride_of(Axis axis, const Grid& grid) { return FftLayout(grid, {axis, axis}).inner; }

bool is_slow(const Expression& node) {
  const Operation operation = node.operation();
  return !node.variables().empty() &&
         (operation == Operation::power || operation >= Operation::spline ||
          (operation >= Operation::sin && operation <= Operation::erfc &&
           operation != Operation::abs));
}

void add_roots(SourceBuilder& source, std::initializer_list<Split> splits) {
  Index order = 1;
  for (const Split& split : splits)
    order = std::lcm(order, std::lcm(split.groups, split.sequences));
  source.integer("root_order", order);
  source.array("Complex", "roots", text_of_roots(order, 1, {1, order}, source.precision()),
               SourceBuilder::Memory::global);
  source.array("PreciseComplex", "precise_roots",
               text_of_roots(order, 1, {1, order}, Precision::float64),
               SourceBuilder::Memory::global);
}

/// Along a contiguous line, the threads of a warp need many
/// different twiddles at once, which constant memory would hand out one by one.
void add_line(SourceBuilder& source, std::string_view name, Split split, bool is_contiguous) {
  source.integer(fmt::format("{}_groups", name), split.groups);
  source.integer(fmt::format("{}_sequences", name), split.sequences);
  source.array("Complex", fmt::format("{}_twiddles", name),
               text_of_roots(split.length(), 0, split, source.precision()),
               is_contiguous ? SourceBuilder::Memory::global : SourceBuilder::Memory::constant);
}

gpu::Launch add_shape(SourceBuilder& source, const BlockShape& shape, Index blocks) {
  source.integer("threads", shape.threads);
  source.integer("resident_blocks", shape.resident_blocks);
  source.integer("shared_bytes", static_cast<Index>(shape.shared_bytes));
  source.integer("lanes", shape.lanes);
  source.integer("cluster", shape.cluster);
  return {.blocks = blocks,
          .threads = static_cast<int>(shape.threads),
          .shared_bytes = shape.shared_bytes,
          .blocks_in_a_cluster = static_cast<int>(shape.cluster),
          .starts_early = true};
}

}  // namespace wigner::fused
