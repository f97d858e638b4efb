#include "propagators/fused/pass_source.hpp"

#include <numeric>

#include "propagators/fft_layout.hpp"

namespace wigner::fused {

Index stride_of(Axis axis, const Grid& grid) { return FftLayout(grid, {axis, axis}).inner; }

void add_roots(SourceBuilder& source, std::initializer_list<Split> splits) {
  Index order = 1;
  for (const Split& split : splits)
    order = std::lcm(order, std::lcm(split.groups, split.sequences));
  source.integer("root_order", order);
  const auto add = [&](std::string_view type, std::string_view name, Precision of_parts) {
    std::vector<std::complex<double>> roots(order);
    for (Index k = 0; k < order; ++k) roots[k] = root_of_unity(k, order, of_parts);
    source.complex_array(type, name, roots, SourceBuilder::Memory::global);
  };
  add("Complex", "roots", source.precision());
  add("PreciseComplex", "precise_roots", Precision::float64);
}

/// Along a contiguous line, the threads of a warp need many
/// different twiddles at once, which constant memory would hand out one by one.
void add_line(SourceBuilder& source, std::string_view name, Split split, bool is_contiguous) {
  std::vector<std::complex<double>> twiddles;
  for (Index group = 0; group < split.groups; ++group) {
    for (Index sequence = 0; sequence < split.sequences; ++sequence) {
      twiddles.push_back(root_of_unity(group * sequence, split.length(), source.precision()));
    }
  }
  source.integer(fmt::format("{}_groups", name), split.groups);
  source.integer(fmt::format("{}_sequences", name), split.sequences);
  source.complex_array(
      "Complex", fmt::format("{}_twiddles", name), twiddles,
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
