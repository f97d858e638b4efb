#include <fmt/format.h>

#include <algorithm>

#include "core/expression/separation.hpp"
#include "propagators/fused/passes.hpp"
#include "support/text.hpp"

namespace wigner {
namespace {

/// Each takes two registers of every thread. Beyond this many, passes of their own are quicker.
constexpr Index most_joint_integrands = 32;

/// Names the nearest fast lengths for each axis that lacks one.
std::optional<Refusal> refuse_lengths(const Grid& grid) {
  std::string advice;
  for (const Axis axis : grid.axes()) {
    const Index points = grid[axis].place().whole;
    std::vector<Axis> alike;
    std::ranges::copy_if(all_axes, std::back_inserter(alike),
                         [&](Axis other) { return grid[other].place().whole == points; });
    if (fused::is_fast_length(points, grid) || alike.front() != axis) continue;
    std::string names;
    for (const Axis other : alike)
      names += fmt::format("{}{}", names.empty() ? "" : ", ", name_of(other));
    std::string nearest;
    for (const auto length :
         {fused::fast_length_below(points, grid), fused::fast_length_above(points, grid)}) {
      if (length) nearest += fmt::format("{}{}", nearest.empty() ? "" : " or ", *length);
    }
    advice += fmt::format("{}{} points on {} (it would take {})", advice.empty() ? "" : ", nor ",
                          points, names, nearest);
  }
  if (advice.empty()) return std::nullopt;
  // From the tables of docs/performance.md.
  return Refusal{fmt::format("fused has no kernel for {}; there it is {} times as fast as cufft",
                             advice, grid.has(Axis::y) ? "6 to 8" : "4 to 30")};
}

/// Empty unless the kick can take them all.
std::vector<fused::Integrand> integrands_for_kick(const FactoredProbes& probes) {
  std::vector<fused::Integrand> integrands;
  for (const Expression& g : probes.integrands) {
    if (g.variables().meets(variables_of(position_axes))) return {};
    integrands.push_back(
        {.g = g,
         .is_joint = !split_sum(g, variables_of(Axis::p_x), variables_of(Axis::p_y)),
         .is_routine = integrands.size() < probes.routine_integrands});
  }
  if (std::ranges::count(integrands, true, &fused::Integrand::is_joint) > most_joint_integrands)
    return {};
  return integrands;
}

/// One pass for both, unless the state is so small that it stays in the L2 cache anyway, or its
/// lines so long that two are quicker.
fused::Passes plan_drifts(const std::array<Multiply, 2>& drifts, const Grid& grid,
                          const fused::Platform& platform, bool precedes_field) {
  constexpr Index most_cells_for_two_passes = Index{1} << 22;
  const bool are_plain = !drifts[0].variables().meets(variables_of(Axis::p_y)) &&
                         !drifts[1].variables().meets(variables_of(Axis::p_x));
  constexpr Index longest_in_slabs = 160;
  if (!are_plain || (grid.cells() > most_cells_for_two_passes &&
                     std::max(grid[Axis::x].points, grid[Axis::y].points) <= longest_in_slabs))
    return fused::plan_slabs(drifts, grid, platform, precedes_field);
  const fused::Passes along_x = fused::plan_lines(drifts[0], Axis::p_x, grid, platform);
  const fused::Passes along_y = fused::plan_lines(drifts[1], Axis::p_y, grid, platform);
  if (along_x.empty() || along_y.empty()) return {};
  return {along_x.front(), along_y.front()};
}

fused::Passes plan_stage(const Multiply& stage, const Grid& grid, const fused::Platform& platform,
                         bool precedes_field = false) {
  if (const auto drifts = split_by_freedom(stage)) {
    if (fused::Passes passes = plan_drifts(*drifts, grid, platform, precedes_field);
        !passes.empty())
      return passes;
  }
  const auto [along, last] = stage.spectral;
  if (along != last) return fused::plan_planes(stage, {}, grid, platform);
  for (const Axis other : all_axes) {
    const VariableSet allowed =
        variables_of(along) | VariableSet{coordinate(other), Variable::time};
    if (other != along && stage.variables().within(allowed)) {
      return fused::plan_lines(stage, other, grid, platform);
    }
  }
  // On slabs, a drift in a field comes as one stage along each position.
  const auto phase = split_sum(stage.phase, variables_of(Axis::p_x), variables_of(Axis::p_y));
  const auto damping = split_sum(stage.damping, variables_of(Axis::p_x), variables_of(Axis::p_y));
  const VariableSet of_a_drift =
      variables_of(along) | VariableSet{Variable::p_x, Variable::p_y, Variable::time};
  if (position_axes.contains(along) && stage.variables().within(of_a_drift) && phase && damping) {
    const fused::Passes first =
        fused::plan_lines({stage.spectral, phase->left, damping->left}, Axis::p_x, grid, platform);
    const fused::Passes second = fused::plan_lines({stage.spectral, phase->right, damping->right},
                                                   Axis::p_y, grid, platform);
    return first.empty() || second.empty() ? fused::Passes{}
                                           : fused::Passes{first.front(), second.front()};
  }
  throw InputError("fused has no kernel for a stage along one axis that depends on two others");
}

std::optional<FusedPlan> plan_one_freedom(const Problem& problem, const fused::Platform& platform) {
  // Each takes four registers of every thread.
  constexpr Index most_integrands = 16;
  const std::vector<Expression>& integrands = problem.probes.integrands;
  FusedPlan plan;
  plan.records_in_kick = std::ssize(integrands) <= most_integrands &&
                         std::ranges::all_of(integrands, [](const Expression& g) {
                           return g.variables().within(variables_of(Axis::p_x));
                         });
  plan.steps = fused::plan_steps(problem.scheme, plan.records_in_kick ? &problem.probes : nullptr,
                                 problem.grid, platform);
  return plan.steps ? std::optional(plan) : std::nullopt;
}

/// It goes from the last stage to the first, as a kick may take over some that come before it.
std::optional<FusedPlan> plan_two_freedoms(const Problem& problem,
                                           const fused::Platform& platform) {
  const Grid& grid = problem.grid;
  const Multiply& half_kick = problem.scheme.half_kick;
  const std::vector<fused::Integrand> integrands = integrands_for_kick(problem.probes);
  std::span<const Stage> stages = problem.scheme.body;
  FusedPlan plan;
  plan.records_in_kick = integrands.size() == problem.probes.integrands.size();
  std::optional<Multiply> first = problem.scheme.after_opening;
  if (problem.has_a_kick) {
    plan.kick = fused::plan_merged_kick(stages, half_kick, first, integrands, grid, platform);
    if (plan.kick.empty()) plan.kick = fused::plan_planes(half_kick, integrands, grid, platform);
    if (plan.kick.empty()) return std::nullopt;
  }
  if (first) {
    plan.after_opening = plan_stage(*first, grid, platform);
    if (plan.after_opening.empty()) return std::nullopt;
  }

  bool field_follows = problem.has_a_kick && problem.scheme.field;
  while (!stages.empty()) {
    const Stage& stage = stages.back();
    stages = stages.first(stages.size() - 1);
    const auto* const multiply = std::get_if<Multiply>(&stage);
    const bool precedes_field =
        std::exchange(field_follows, multiply != nullptr && multiply->field_delay);
    if (multiply == nullptr) {
      plan.body.emplace(plan.body.begin(), std::get<Rescale>(stage));
      continue;
    }
    fused::Passes passes = fused::plan_merged_kick(stages, *multiply, first, {}, grid, platform);
    if (passes.empty()) passes = plan_stage(*multiply, grid, platform, precedes_field);
    if (passes.empty()) return std::nullopt;
    passes.front().field_delay = multiply->field_delay;
    plan.body.insert(plan.body.begin(), passes.begin(), passes.end());
  }
  return plan;
}

std::variant<FusedPlan, Refusal> new_plan(const Problem& problem, const gpu::DeviceInfo& device) {
  if (const auto refusal = refuse_lengths(problem.grid)) return *refusal;
  const auto make = problem.grid.has(Axis::y) ? plan_two_freedoms : plan_one_freedom;
  if (auto plan = make(problem, {device, problem.precision})) return std::move(*plan);
  return Refusal{fmt::format("fused cannot hold a line in the {} of shared memory that the {} has",
                             format_bytes(static_cast<double>(device.shared_bytes_per_block)),
                             device.name)};
}

/// All that a plan depends on. Expressions count by their identity, so copies of a problem agree.
auto key_of(const Problem& problem, const gpu::DeviceInfo& device) {
  std::vector<std::variant<std::tuple<const void*, const void*, AxisRange>, Rescale>> parts;
  const auto add = [&](const Multiply& stage) {
    parts.emplace_back(
        std::tuple{stage.phase.identity(), stage.damping.identity(), stage.spectral});
  };
  add(problem.scheme.half_kick);
  if (problem.scheme.after_opening) add(*problem.scheme.after_opening);
  for (const Stage& stage : problem.scheme.body) {
    if (const auto* const multiply = std::get_if<Multiply>(&stage)) {
      add(*multiply);
    } else {
      parts.emplace_back(std::get<Rescale>(stage));
    }
  }
  for (const Expression& g : problem.probes.integrands)
    parts.emplace_back(std::tuple{g.identity(), g.identity(), position_axes});
  return std::tuple{
      parts, problem.grid, problem.precision, problem.probes.routine_integrands, problem.has_a_kick,
      device};
}

}  // namespace

/// A simulation asks three times, and a plan takes as long as twenty steps on a small grid.
std::variant<FusedPlan, Refusal> plan_fused(const Problem& problem, const gpu::DeviceInfo& device) {
  thread_local std::optional<std::tuple<Problem, gpu::DeviceInfo, std::variant<FusedPlan, Refusal>>>
      last;
  if (!last || key_of(std::get<0>(*last), std::get<1>(*last)) != key_of(problem, device))
    last.emplace(problem, device, new_plan(problem, device));
  return std::get<2>(*last);
}

}  // namespace wigner
