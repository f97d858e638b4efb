#include "propagators/fused/pass_source.hpp"
#include "propagators/fused/passes.hpp"
#include "propagators/gpu/gpu_state.hpp"

namespace wigner::fused {
namespace {

/// A pass of lines.cu, in which the lines of a pair lie `partner` cells apart.
std::optional<Pass> pass_over_lines(std::string kernel, const Multiply& stage, Axis other,
                                    Index partner, const Grid& grid, const Platform& platform) {
  const Axis along = stage.spectral.first;
  const Split split = split_of_line(grid[along].points);
  const auto shape =
      shape_tile({.line = split, .along = along, .loads_whole_values = partner == 1}, platform);
  if (!shape) return std::nullopt;
  const Index pairs = grid.cells() / (2 * split.length());

  SourceBuilder source(platform.precision);
  add_roots(source, {split});
  add_line(source, "line", split, along == Axis::p_y);
  source.integer("line_axis", static_cast<int>(along));
  source.integer("stride", stride_of(along, grid));
  source.integer("partner", partner);
  source.integer("pairs", pairs);
  source.boolean("changes_modes", kernel == "change_lines");
  source.integer("other_axis", static_cast<int>(other));
  source.integer("other_points", grid[other].points);
  source.integer("other_stride", stride_of(other, grid));
  source.function("phase", stage.phase);
  source.function("damping", stage.damping);
  const gpu::Launch launch = add_shape(source, *shape, ceil_div(pairs, shape->lanes));
  return Pass{std::move(kernel), source.build("propagators/fused/lines.cu"), launch};
}

}  // namespace

Passes plan_lines(const Multiply& stage, Axis other, const Grid& grid, const Platform& platform) {
  // The lines of a pair are neighbours on the last of the two axes that remain.
  Axis paired = Axis::x;
  for (const Axis axis : all_axes) {
    if (!stage.spectral.contains(axis) && axis != other) paired = axis;
  }
  auto pass =
      pass_over_lines("change_lines", stage, other, stride_of(paired, grid), grid, platform);
  if (!pass) return {};
  const Index factors = grid.cells(stage.spectral) * grid[other].points;
  pass->factors = {.bytes = factors * complex_bytes(platform.precision),
                   .launch = thread_for_each(factors),
                   .depends_on_time = stage.variables().contains(Variable::time)};
  return {*pass};
}

Passes plan_columns(AxisRange plane, const Grid& grid, const Platform& platform) {
  const Multiply columns{.spectral = {plane.first, plane.first}, .phase = 0, .damping = 0};
  const Index partner = stride_of(plane.first, grid) / 2;
  const auto forward =
      pass_over_lines("forward_lines", columns, plane.last, partner, grid, platform);
  if (!forward) return {};
  Pass backward = *forward;
  backward.kernel = "backward_lines";
  return {*forward, backward};
}

}  // namespace wigner::fused
