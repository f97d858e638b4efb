// The source and the launches of steps.cu and stages.cu.

#include <algorithm>
#include <bit>

#include "core/expression/tape.hpp"
#include "propagators/fused/pass_source.hpp"
#include "propagators/fused/passes.hpp"

namespace wigner::fused {
namespace {

constexpr Index warp = kernels::warp_size;
constexpr Index registers = 128;
constexpr std::array line_axes{Axis::x, Axis::p_x};

/// Up to here a block takes its share of a step sooner than two kernels can be launched. In a
/// batch the launches would take turns, so there it is whatever fits.
constexpr Index most_cells_for_a_block = 2048;

/// A table takes as much memory as the state, and pays as long as both stay in the L2 cache.
constexpr Index most_cells_for_tables = Index{1} << 20;

bool is_the_same(const Multiply& a, const Multiply& b) {
  return a.spectral == b.spectral && a.phase.identity() == b.phase.identity() &&
         a.damping.identity() == b.damping.identity();
}

/// Numbers the distinct stages, and returns those that multiply.
std::vector<Multiply> number_stages(const Scheme& scheme, StepPlan& plan) {
  std::vector<Multiply> distinct{scheme.half_kick};
  const auto number_in = [](auto& known, const auto& stage, auto is_alike) -> Index {
    const Index number =
        std::ranges::find_if(known, std::bind_front(is_alike, stage)) - known.begin();
    if (number == std::ssize(known)) known.push_back(stage);
    return number;
  };
  for (const Stage& stage : scheme.body) {
    if (const auto* const multiply = std::get_if<Multiply>(&stage))
      number_in(distinct, *multiply, is_the_same);
  }
  for (const Stage& stage : scheme.body) {
    const auto* const multiply = std::get_if<Multiply>(&stage);
    plan.body.push_back(multiply != nullptr ? number_in(distinct, *multiply, is_the_same)
                                            : std::ssize(distinct) +
                                                  number_in(plan.matrices, std::get<Rescale>(stage),
                                                            std::equal_to{}));
  }
  return distinct;
}

bool is_brief(const Multiply& stage) {
  constexpr std::size_t most_entries = 64;
  const Tape tape(std::array{stage.phase, stage.damping});
  return tape.entries.size() <= most_entries &&
         std::ranges::none_of(tape.entries, is_slow, &Tape::Entry::node);
}

/// Returns the number of tables.
Index add_stages(SourceBuilder& source, const Scheme& scheme, const Grid& grid, StepPlan& plan) {
  std::vector<Index> axes;
  std::vector<Index> tables;
  std::vector<Index> are_brief;
  std::vector<Expression> phases;
  std::vector<Expression> dampings;
  Index table_count = 0;
  for (const Multiply& stage : number_stages(scheme, plan)) {
    const bool has_table =
        grid.cells() <= most_cells_for_tables && !stage.variables().contains(Variable::time);
    plan.stages.push_back({stage.spectral.first, has_table, stage.field_delay});
    axes.push_back(static_cast<Index>(stage.spectral.first));
    tables.push_back(has_table ? table_count++ : -1);
    are_brief.push_back(!has_table && is_brief(stage) ? 1 : 0);
    phases.push_back(stage.phase);
    dampings.push_back(stage.damping);
  }
  // Each of those has its own copy of a round of the transform.
  constexpr Index most_brief_stages = 8;
  if (std::ranges::count(are_brief, 1) > most_brief_stages) std::ranges::fill(are_brief, 0);
  source.integer("stage_count", std::ssize(axes));
  source.list("axis_of", axes);
  source.list("table_of", tables);
  source.list("is_brief", are_brief);
  source.one_of("phase", phases);
  source.one_of("damping", dampings);
  source.integer("body_length", std::ssize(plan.body));
  source.list("stage_in_body", plan.body);
  return table_count;
}

/// Returns the number of integrands.
Index add_sums(SourceBuilder& source, const FactoredProbes* probes) {
  std::vector<Index> are_constant;
  for (std::size_t i = 0; probes != nullptr && i < probes->integrands.size(); ++i)
    are_constant.push_back(probes->integrands[i].variables().empty() ? 1 : 0);
  source.integer("integrand_count", std::ssize(are_constant));
  source.integer("routine_count",
                 probes == nullptr ? 0 : static_cast<Index>(probes->routine_integrands));
  source.list("is_constant", are_constant);
  return std::ssize(are_constant);
}

/// The pairs of lines in a tile, so that there are about this many tiles.
Index lanes_for(Index length, Index pairs, Index tiles, const Platform& platform) {
  const auto fits = [&](Index lanes, std::size_t bytes) {
    return lanes * length * complex_bytes(platform.precision) <= bytes;
  };
  const std::size_t most_bytes = platform.card.shared_bytes_per_block;
  Index lanes = std::clamp<Index>(
      static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(ceil_div(pairs, tiles)))), 2, 16);
  // Several blocks should share a multiprocessor, but one lane reads only half of each sector.
  while (lanes > 1 && !fits(lanes, lanes > 2 ? most_bytes / 3 : most_bytes / 4 * 3)) lanes /= 2;
  return lanes;
}

/// How the lines along x and along p_x are cut into tiles.
struct Tiling {
  /// For about this many tiles.
  Tiling(const std::array<Radices, 2>& radices, Index integrands, Index wanted_tiles,
         Index most_threads, const Grid& grid, const Platform& platform) {
    for (const std::size_t i : {0, 1}) {
      const Index length = grid[line_axes[i]].points;
      const Index pairs = grid[line_axes[1 - i]].points / 2;
      lanes[i] = lanes_for(length, pairs, wanted_tiles, platform);
      tiles[i] = ceil_div(pairs, lanes[i]);
      table_size = std::max(table_size, tiles[i] * lanes[i] * length / 2);
      const Index values = std::max(std::ranges::max(radices[i]), 2 * radices[i].back());
      threads =
          std::clamp(ceil_div(lanes[i] * length, values * warp) * warp, threads, most_threads);
    }
    // As `LinePass` in line_pass.cuh. The kernels assert that it fits.
    const std::size_t sums = threads / warp * (integrands + 1) * 2 * sizeof(double);
    for (const std::size_t i : {0, 1}) {
      const Index places = grid[line_axes[i]].points + radices[i].front();
      shared_bytes =
          std::max(shared_bytes, lanes[i] * (places * complex_bytes(platform.precision) + sums));
    }
  }

  std::array<Index, 2> lanes{};
  std::array<Index, 2> tiles{};
  Index table_size = 0;
  Index threads = warp;
  std::size_t shared_bytes = 0;
};

/// As `Shared` in steps.cu.
std::size_t bytes_on_chip(const Tiling& tiling, const StepPlan& plan, Index integrands,
                          const Grid& grid, const Platform& platform) {
  const Index row_length = grid[Axis::p_x].points;
  Index values = 0;
  for (const std::size_t i : {0, 1}) {
    values += ceil_div(tiling.tiles[i], platform.card.most_blocks_in_a_cluster) * tiling.lanes[i] *
              (grid[line_axes[i]].points + 1);
  }
  for (const auto& [first, second, third, last] :
       std::span(plan.radices).first(plan.radices[0] == plan.radices[1] ? 1 : 2))
    values += ((first + 1) * second + 1) * third * last;
  const std::size_t lines = sizeof(double) * (plan.matrices.empty() ? 1 : 16) * (row_length + 18);
  constexpr std::size_t padding = 80;
  return values * complex_bytes(platform.precision) + integrands * row_length * sizeof(double) +
         std::max(tiling.shared_bytes, lines) + padding;
}

}  // namespace

std::optional<StepPlan> plan_steps(const Scheme& scheme, const FactoredProbes* probes,
                                   const Grid& grid, const Platform& platform) {
  const auto& [card, precision] = platform;
  StepPlan plan;
  SourceBuilder source(precision);
  const Index tables = add_stages(source, scheme, grid, plan);
  const Index integrands = add_sums(source, probes);
  for (const std::size_t i : {0, 1}) plan.radices[i] = radices_of(grid[line_axes[i]].points);

  BlockShape shape{.cluster = card.most_blocks_in_a_cluster};
  Tiling tiling(plan.radices, integrands, shape.cluster, 512, grid, platform);
  shape.shared_bytes = bytes_on_chip(tiling, plan, integrands, grid, platform);
  const bool needs_the_host =
      scheme.field || std::ranges::any_of(plan.matrices, &Rescale::depends_on_time);
  const bool is_on_chip =
      !needs_the_host &&
      (card.is_shared || grid.cells() <= most_cells_for_a_block * shape.cluster) &&
      shape.shared_bytes <= card.shared_bytes_per_block;
  source.boolean("has_matrices", !plan.matrices.empty());
  if (!is_on_chip) {
    tiling = Tiling(plan.radices, integrands, card.multiprocessors, 256, grid, platform);
    shape = {.shared_bytes = tiling.shared_bytes};
    if (shape.shared_bytes > card.shared_bytes_per_block) return std::nullopt;
  }
  shape.threads = tiling.threads;
  shape.resident_blocks =
      std::max<Index>(1, blocks_that_fit(shape.threads, registers, shape.shared_bytes, card));
  plan.table_size = tiling.table_size;
  plan.table_bytes = tables * plan.table_size * 2 * complex_bytes(precision);

  const auto& [x, p] = plan.radices;
  add_roots(source, {{x[0], x[1]}, {x[2], x[3]}, {p[0], p[1]}, {p[2], p[3]}});
  source.integer("table_size", plan.table_size);
  const gpu::Launch launch = add_shape(source, shape, shape.cluster);
  if (is_on_chip) plan.whole_steps = launch;
  for (const std::size_t i : {0, 1}) {
    source.list(i == 0 ? "x_radix" : "p_radix", plan.radices[i]);
    source.integer(i == 0 ? "x_lanes" : "p_lanes", tiling.lanes[i]);
    plan.passes[i] = launch;
    plan.passes[i].blocks = tiling.tiles[i];
  }
  plan.source =
      source.build(is_on_chip ? "propagators/fused/steps.cu" : "propagators/fused/stages.cu");
  return plan;
}

}  // namespace wigner::fused
