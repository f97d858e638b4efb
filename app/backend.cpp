#include "app/backend.hpp"

#include <fmt/core.h>
#include <omp.h>

#include "app/host.hpp"
#include "core/text.hpp"
#include "propagators/cpu/cpu_propagator.hpp"
#include "propagators/cufft/cufft_propagator.hpp"
#include "propagators/fused/fused_propagator.hpp"

namespace wigner {
namespace {

using GpuPointer = std::unique_ptr<gpu::Device>;

/// For kernels and their tables, cuFFT's plans, and results on their way to the disk.
constexpr double margin_bytes = 64 << 20;

struct Obstacle {
  std::string reason;
  bool is_memory = false;
};

std::optional<Obstacle> lack_of_memory(PropagatorKind kind, const Problem& problem,
                                       const Resources& resources) {
  const bool on_cpu = kind == PropagatorKind::cpu;
  const double available = on_cpu ? resources.host_bytes : resources.gpu_bytes;
  const auto estimate = std::array{fused_bytes, cufft_bytes, cpu_bytes}[static_cast<int>(kind)];
  const double needed = estimate(problem) + margin_bytes;
  if (needed <= available) return std::nullopt;
  return Obstacle{
      fmt::format("{} needs {} of {} memory and {} is free", name_of(kind), format_bytes(needed),
                  on_cpu ? "main" : "GPU", format_bytes(available)),
      true};
}

std::variant<Choice, Obstacle> try_propagator(PropagatorKind kind, const Problem& problem,
                                              const Resources& resources) {
  Choice choice{.kind = kind, .fused_plan = std::nullopt, .why_not_faster = ""};
  if (const auto* const none = std::get_if<Refusal>(&resources.gpu);
      none != nullptr && kind != PropagatorKind::cpu) {
    return Obstacle{none->reason};
  }
  if (kind == PropagatorKind::fused) {
    auto plan = plan_fused(problem, std::get<gpu::DeviceInfo>(resources.gpu));
    if (const auto* const refusal = std::get_if<Refusal>(&plan)) return Obstacle{refusal->reason};
    choice.fused_plan = std::get<FusedPlan>(std::move(plan));
  }
  if (const auto lack = lack_of_memory(kind, problem, resources)) return *lack;
  return choice;
}

std::variant<GpuPointer, Refusal> open_gpu(const Compute& compute) {
  if (compute.propagator == PropagatorKind::cpu) return Refusal{"no GPU was asked for"};
  const gpu::Survey survey = gpu::survey_devices();
  if (survey.devices.empty()) return Refusal{survey.why_none};
  if (compute.device >= std::ssize(survey.devices)) {
    throw KeyError("compute.device",
                   fmt::format("there is no GPU {}; the last is number {} (see wigner_sim info)",
                               compute.device, survey.devices.size() - 1));
  }
  return gpu::open_device(compute.device);
}

}  // namespace

Choice choose_propagator(const Problem& problem, std::optional<PropagatorKind> asked_for,
                         const Resources& resources) {
  std::string reasons;
  Obstacle last;
  for (const PropagatorKind kind : all_propagator_kinds) {
    if (asked_for && kind != asked_for) continue;
    auto outcome = try_propagator(kind, problem, resources);
    if (auto* const choice = std::get_if<Choice>(&outcome)) {
      choice->why_not_faster = reasons;
      return std::move(*choice);
    }
    const Obstacle& obstacle = std::get<Obstacle>(outcome);
    if (obstacle.reason != last.reason) reasons += (reasons.empty() ? "" : "; ") + obstacle.reason;
    last = obstacle;
  }
  if (last.is_memory) {
    throw KeyError("grid",
                   fmt::format("the grid does not fit the memory: {}. Use fewer points", reasons));
  }
  throw KeyError("compute.propagator",
                 fmt::format("this propagator cannot run here: {}. Write \"auto\" to take the "
                             "fastest that can",
                             reasons));
}

Hardware::Hardware(const Compute& compute) : gpu_(open_gpu(compute)) {
  if (compute.threads > 0) omp_set_num_threads(compute.threads);
}

Resources Hardware::resources() const {
  if (const auto* const none = std::get_if<Refusal>(&gpu_)) return {*none, 0, available_memory()};
  const gpu::Device& device = *std::get<GpuPointer>(gpu_);
  return {device.info(), static_cast<double>(device.free_bytes()), available_memory()};
}

std::string Hardware::name_for(PropagatorKind kind) const {
  if (kind != PropagatorKind::cpu) return std::get<GpuPointer>(gpu_)->info().name;
  const int threads = omp_get_max_threads();
  return fmt::format("{}, {} thread{}", processor_name(), threads, threads == 1 ? "" : "s");
}

std::unique_ptr<Propagator> Hardware::make_propagator(Problem problem, const Choice& choice) const {
  if (choice.kind == PropagatorKind::cpu) return make_cpu_propagator(std::move(problem));
  gpu::Device& device = *std::get<GpuPointer>(gpu_);
  if (choice.fused_plan) {
    return make_fused_propagator(std::move(problem), *choice.fused_plan, device);
  }
  return make_cufft_propagator(std::move(problem), device);
}

}  // namespace wigner
