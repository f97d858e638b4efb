#include <algorithm>

#include "core/expression/separation.hpp"
#include "propagators/fused/pass_source.hpp"
#include "propagators/fused/passes.hpp"
#include "propagators/gpu/gpu_state.hpp"

namespace wigner::fused {
namespace {

/// For x and then y, the terms with p_x and those with p_y. Any with neither go to its own
/// momentum.
std::optional<std::vector<Expression>> parts_of(const std::array<Multiply, 2>& drifts,
                                                Expression Multiply::* member) {
  const auto of_x = split_sum(drifts[0].*member, variables_of(Axis::p_x), variables_of(Axis::p_y));
  const auto of_y = split_sum(drifts[1].*member, variables_of(Axis::p_y), variables_of(Axis::p_x));
  if (!of_x || !of_y) return std::nullopt;
  return std::vector{of_x->left, of_x->right, of_y->right, of_y->left};
}

}  // namespace

Passes plan_slabs(const std::array<Multiply, 2>& drifts, const Grid& grid, const Platform& platform,
                  bool sums_density) {
  const auto phases = parts_of(drifts, &Multiply::phase);
  const auto dampings = parts_of(drifts, &Multiply::damping);
  if (!phases || !dampings) return {};
  std::array<Index, 4> has_part{};
  for (std::size_t part = 0; part < has_part.size(); ++part)
    has_part[part] = (*phases)[part].is_number(0) && (*dampings)[part].is_number(0) ? 0 : 1;

  DriftWork work{};
  for (const auto& [index, q, p] : all_freedoms) {
    work.have_own_factors[index] = has_part[2 * index + 1] != 0;
    work.lines[index] =
        (work.have_own_factors[index] ? split_of_row : split_of_line)(grid[q].points);
  }
  const std::optional<BlockShape> shape = shape_drifts(work, platform);
  if (!shape) return {};

  const Index slabs = ceil_div(grid.cells(momentum_axes) / 2, shape->lanes);
  const Index blocks_of_a_slab = grid[Axis::x].points + grid[Axis::y].points;
  // The blocks along x should have ended by the time that those along y begin. A longer lag than
  // that overfills the L2 cache.
  const Index at_work = shape->resident_blocks * platform.card.multiprocessors;
  const Index lag =
      std::clamp<Index>((at_work + blocks_of_a_slab / 2) / blocks_of_a_slab, 1, slabs);

  SourceBuilder source(platform.precision);
  add_roots(source, {work.lines[0], work.lines[1]});
  add_line(source, "x", work.lines[0], false);
  add_line(source, "y", work.lines[1], false);
  source.integer("p_x_points", grid[Axis::p_x].points);
  source.integer("p_y_points", grid[Axis::p_y].points);
  source.list("has_part", has_part);
  source.one_of("phase", *phases);
  source.one_of("damping", *dampings);
  source.integer("lag", lag);
  source.boolean("sums_density", sums_density);
  const gpu::Launch launch = add_shape(source, *shape, (slabs + lag) * blocks_of_a_slab);

  const Index factors = 4 * (std::max(grid[Axis::x].points, grid[Axis::y].points) + 1) *
                        std::max(grid[Axis::p_x].points, grid[Axis::p_y].points);
  const Table table{
      .bytes = factors * complex_bytes(platform.precision) + slabs * sizeof(unsigned),
      .launch = thread_for_each(std::max(factors, slabs)),
      .depends_on_time = (drifts[0].variables() | drifts[1].variables()).contains(Variable::time)};
  Pass pass{"drift_along_both", source.build("propagators/fused/drifts.cu"), launch, table};
  pass.density_parts = sums_density ? slabs : 0;
  return {pass};
}

}  // namespace wigner::fused
