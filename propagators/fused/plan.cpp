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
  for (const Axis axis : all_axes) {
    const Index points = grid[axis].points;
    std::vector<Axis> alike;
    std::ranges::copy_if(all_axes, std::back_inserter(alike),
                         [&](Axis other) { return grid[other].points == points; });
    if (fused::is_fast_length(points) || alike.front() != axis) continue;
    std::string names;
    for (const Axis other : alike)
      names += fmt::format("{}{}", names.empty() ? "" : ", ", name_of(other));
    std::string nearest;
    for (const auto length : {fused::fast_length_below(points), fused::fast_length_above(points)}) {
      if (length) nearest += fmt::format("{}{}", nearest.empty() ? "" : " or ", *length);
    }
    advice += fmt::format("{}{} points on {} (it would take {})", advice.empty() ? "" : ", nor ",
                          points, names, nearest);
  }
  if (advice.empty()) return std::nullopt;
  return Refusal{"fused has no kernel for " + advice};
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

fused::Passes plan_stage(const Multiply& stage, const Grid& grid, const fused::Platform& platform) {
  if (const auto parts = split_by_freedom(stage)) {
    const fused::Passes along_x = fused::plan_lines(parts->front(), Axis::p_x, grid, platform);
    const fused::Passes along_y = fused::plan_lines(parts->back(), Axis::p_y, grid, platform);
    if (along_x.empty() || along_y.empty()) return {};
    return {along_x.front(), along_y.front()};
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
  throw InputError("fused has no kernel for a stage along one axis that depends on two others");
}

std::variant<FusedPlan, Refusal> new_plan(const Problem& problem, const gpu::DeviceInfo& device) {
  const Grid& grid = problem.grid;
  if (!grid.has(Axis::y)) return Refusal{"fused needs two degrees of freedom"};
  if (const auto refusal = refuse_lengths(grid)) return *refusal;

  const fused::Platform platform{device, problem.precision};
  const std::vector<fused::Integrand> integrands = integrands_for_kick(problem.probes);
  FusedPlan plan{.kick = fused::plan_planes(problem.scheme.half_kick, integrands, grid, platform),
                 .body = {},
                 .records_in_kick = integrands.size() == problem.probes.integrands.size()};
  bool fits = !plan.kick.empty();
  for (const Stage& stage : problem.scheme.body) {
    fused::Passes& passes = plan.body.emplace_back();
    if (const auto* const multiply = std::get_if<Multiply>(&stage)) {
      passes = plan_stage(*multiply, grid, platform);
      fits = fits && !passes.empty();
    }
  }
  if (fits) return plan;
  return Refusal{fmt::format("fused cannot hold a line in the {} of shared memory that the {} has",
                             format_bytes(static_cast<double>(device.shared_bytes_per_block)),
                             device.name)};
}

/// All that a plan depends on. Expressions count by their identity, so copies of a problem agree.
auto key_of(const Problem& problem, const gpu::DeviceInfo& device) {
  std::vector<std::tuple<const void*, const void*, AxisRange>> parts;
  const auto add = [&](const Multiply& stage) {
    parts.emplace_back(stage.phase.identity(), stage.damping.identity(), stage.spectral);
  };
  add(problem.scheme.half_kick);
  for (const Stage& stage : problem.scheme.body) {
    if (const auto* const multiply = std::get_if<Multiply>(&stage)) {
      add(*multiply);
    } else {
      parts.emplace_back(nullptr, nullptr, position_axes);
    }
  }
  for (const Expression& g : problem.probes.integrands)
    parts.emplace_back(g.identity(), nullptr, position_axes);
  return std::tuple{parts, problem.grid, problem.precision, problem.probes.routine_integrands,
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
