#include "propagators/fused/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "core/expression/separation.hpp"
#include "core/text.hpp"
#include "propagators/gpu/arguments.hpp"
#include "propagators/gpu/source_builder.hpp"
#include "propagators/sheets.hpp"

namespace wigner {
namespace {

constexpr std::array<Index, 3> supported_lengths{32, 64, 128};

/// The factors of a length (see line.cuh): 32 = 8 x 4, 64 = 8 x 8, 128 = 16 x 8.
Index threads_per_line(Index length) { return length >= 64 ? 8 : 4; }

/// The blocks to fit on a multiprocessor, which share its 64 Ki registers. A thread gets up to 168
/// if it holds 16 complex values, and 128 if it holds 8. With more blocks it spills, and is slower.
Index resident_blocks(Index threads, Index longest_line) {
  const Index resident_threads = longest_line / threads_per_line(longest_line) > 8 ? 384 : 512;
  return (resident_threads + threads - 1) / threads;
}

/// Adds what both kinds of pass are told, and returns the launch.
gpu::Launch shape_pass(SourceBuilder& source, gpu::Launch launch, Index longest_line) {
  source.integer("threads", launch.threads);
  source.integer("resident_blocks", resident_blocks(launch.threads, longest_line));
  source.integer("shared_bytes", static_cast<Index>(launch.shared_bytes));
  source.integer("root_order", longest_line);
  source.roots_of_unity("roots", longest_line);
  return launch;
}

/// For a stage along one axis that depends on only one other.
FusedPass plan_lines(const Multiply& stage, Axis other, const Grid& grid) {
  constexpr Index lines_per_block = 16;
  const Axis along = stage.spectral.first;
  const Index length = grid[along].points;
  const Index threads = threads_per_line(length);
  const auto stride_of = [&](Axis axis) { return Sheets(grid, {axis, axis}).inner; };

  // The lines of a pair are neighbours on the last of the two axes that remain.
  Axis paired = Axis::x;
  for (const Axis axis : all_axes) {
    if (axis != along && axis != other) paired = axis;
  }

  // As `Tile` in lines.cu, which asserts that it fits.
  const Index padding = along == Axis::p_y ? length + length / threads : 0;

  SourceBuilder source;
  source.integer("line_axis", static_cast<int>(along));
  source.integer("length", length);
  source.integer("stride", stride_of(along));
  source.integer("other_axis", static_cast<int>(other));
  source.integer("other_points", grid[other].points);
  source.integer("other_stride", stride_of(other));
  source.integer("partner", stride_of(paired));
  source.integer("threads_per_line", threads);
  source.integer("lines_per_block", lines_per_block);
  source.function("phase", stage.phase);
  source.function("damping", stage.damping);
  const gpu::Launch launch =
      shape_pass(source,
                 {.blocks = grid.cells() / (2 * length * lines_per_block),
                  .threads = static_cast<int>(lines_per_block * threads),
                  .shared_bytes = (lines_per_block * length + padding) * sizeof(kernels::Complex)},
                 length);
  return {.kind = FusedPass::Kind::lines,
          .source = source.build("propagators/fused/lines.cu"),
          .launch = launch,
          .table_size = length * grid[other].points,
          .table_depends_on_time = stage.variables().contains(Variable::time)};
}

std::optional<Sides> split_by_momentum(const Expression& expression) {
  return split_sum(expression, variables_of(Axis::p_x), variables_of(Axis::p_y));
}

/// Each integrand as a function of p_x plus one of p_y. Empty unless all are of that form.
std::vector<Sides> split_integrands(const FactoredProbes& probes) {
  std::vector<Sides> integrands;
  for (const Expression& integrand : probes.integrands) {
    const std::optional<Sides> sides = split_by_momentum(integrand);
    if (!sides || integrand.variables().meets(variables_of(position_axes))) return {};
    integrands.push_back(*sides);
  }
  return integrands;
}

/// The kernel tabulates a damping that separates, and works any other out mode by mode.
void add_damping(SourceBuilder& source, const Expression& damping) {
  const std::optional<Sides> sides = split_by_momentum(damping);
  const Expression coupled = sides ? 0 : damping;
  source.boolean("damping_separates", sides.has_value());
  source.function("damping_of_p_x", sides ? sides->left : 0);
  source.function("damping_of_p_y", sides ? sides->right : 0);
  source.function("coupled_damping", coupled);
  source.function(
      "coupled_damping_below_nyquist",
      substitute(coupled, {{nyquist_wave(Axis::p_x), 0}, {nyquist_wave(Axis::p_y), 0}}));
}

FusedPass plan_kick(const Multiply& stage, const std::vector<Sides>& integrands, const Grid& grid) {
  const Index rows = grid[Axis::p_x].points;
  const Index columns = grid[Axis::p_y].points;
  const Index threads =
      std::min(columns / 2 * threads_per_line(rows), rows / 2 * threads_per_line(columns));
  const Index marginal_modes = rows / 2 + columns;

  // As `Shared` in kick.cu, which asserts that it fits.
  const std::size_t shared_bytes =
      (rows * (columns / 2 + 1) + marginal_modes) * sizeof(kernels::Complex) +
      threads / kernels::warp_size * sizeof(double) + (marginal_modes + 2) * sizeof(Real);

  std::vector<Expression> of_p_x;
  std::vector<Expression> of_p_y;
  VariableSet variables;
  for (const auto& [left, right] : integrands) {
    of_p_x.push_back(left);
    of_p_y.push_back(right);
    variables = variables | left.variables() | right.variables();
  }

  SourceBuilder source;
  source.integer("rows", rows);
  source.integer("columns", columns);
  source.integer("threads_per_column", threads_per_line(rows));
  source.integer("threads_per_row", threads_per_line(columns));
  source.integer("integrand_count", std::ssize(integrands));
  source.function("phase", stage.phase);
  add_damping(source, stage.damping);
  source.one_of("integrand_of_p_x", of_p_x);
  source.one_of("integrand_of_p_y", of_p_y);
  const gpu::Launch launch = shape_pass(source,
                                        {.blocks = grid.cells(position_axes),
                                         .threads = static_cast<int>(threads),
                                         .shared_bytes = shared_bytes},
                                        std::max(rows, columns));
  return {.kind = FusedPass::Kind::kick,
          .source = source.build("propagators/fused/kick.cu"),
          .launch = launch,
          .table_size = std::ssize(integrands) * marginal_modes,
          .table_depends_on_time = variables.contains(Variable::time)};
}

/// Empty if the stage has a form for which there is no kernel.
std::vector<FusedPass> plan_inner(const Multiply& stage, const Grid& grid) {
  if (stage.spectral == momentum_axes) return {plan_kick(stage, {}, grid)};
  if (const auto parts = split_by_freedom(stage)) {
    return {plan_lines(parts->front(), Axis::p_x, grid),
            plan_lines(parts->back(), Axis::p_y, grid)};
  }
  const Axis along = stage.spectral.first;
  for (const Axis other : all_axes) {
    const VariableSet allowed =
        variables_of(along) | VariableSet{coordinate(other), Variable::time};
    if (stage.spectral.last == along && other != along && stage.variables().within(allowed)) {
      return {plan_lines(stage, other, grid)};
    }
  }
  return {};
}

}  // namespace

std::variant<FusedPlan, Refusal> plan_fused(const Problem& problem, const gpu::DeviceInfo& device) {
  const Grid& grid = problem.grid;
  if (!grid.has(Axis::y)) return Refusal{"fused needs two degrees of freedom"};
  for (const Axis axis : all_axes) {
    if (std::ranges::count(supported_lengths, grid[axis].points) == 0) {
      return Refusal{fmt::format("fused takes 32, 64 or 128 points on each axis, and {} has {}",
                                 name_of(axis), grid[axis].points)};
    }
  }

  FusedPlan plan;
  for (const Stage& stage : problem.scheme.inner) {
    const auto* const multiply = std::get_if<Multiply>(&stage);
    plan.inner.push_back(multiply != nullptr ? plan_inner(*multiply, grid)
                                             : std::vector<FusedPass>{});
    if (multiply != nullptr && plan.inner.back().empty()) {
      return Refusal{"fused needs a kinetic energy that is a function of p_x plus one of p_y"};
    }
  }

  const std::vector<Sides> integrands = split_integrands(problem.probes);
  plan.records_in_kick = integrands.size() == problem.probes.integrands.size();
  plan.kick = plan_kick(problem.scheme.half_kick, integrands, grid);

  if (plan.kick.launch.shared_bytes > device.shared_bytes_per_block) {
    return Refusal{fmt::format(
        "fused needs {} of shared memory for a momentum plane of {} x {}, and the {} has {}",
        format_bytes(static_cast<double>(plan.kick.launch.shared_bytes)), grid[Axis::p_x].points,
        grid[Axis::p_y].points, device.name,
        format_bytes(static_cast<double>(device.shared_bytes_per_block)))};
  }
  return plan;
}

}  // namespace wigner
