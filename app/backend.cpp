#include "app/backend.hpp"

#include <fmt/core.h>
#include <omp.h>

#include "app/host.hpp"
#include "core/text.hpp"
#include "propagators/cpu/cpu_propagator.hpp"
#include "propagators/cufft/cufft_propagator.hpp"
#include "propagators/fused/fused_propagator.hpp"
#include "propagators/fused/plan.hpp"

namespace wigner {
namespace {

using GpuPointer = std::unique_ptr<gpu::Device>;

/// For kernels and their tables, cuFFT's plans, and results on their way to the disk.
constexpr double margin_bytes = 64 << 20;

struct Obstacle {
  std::string reason;
  bool is_memory = false;
};

/// `for_states` goes into the memory that holds the state.
std::optional<Obstacle> lack_of_memory(PropagatorKind kind, double for_states,
                                       const SpareMemory& spare, const Resources& resources) {
  const bool on_cpu = kind == PropagatorKind::cpu;
  for_states += spare.state_bytes;
  const auto lack = [&](double bytes, double available,
                        std::string_view place) -> std::optional<Obstacle> {
    if (bytes + margin_bytes <= available) return std::nullopt;
    return Obstacle{fmt::format("{} needs {} of {} memory and {} is free", name_of(kind),
                                format_bytes(bytes + margin_bytes), place, format_bytes(available)),
                    true};
  };
  if (on_cpu) return lack(for_states + spare.host_bytes, resources.host_bytes, "main");
  if (auto obstacle = lack(for_states, resources.gpu_bytes, "GPU")) return obstacle;
  return lack(spare.host_bytes, resources.host_bytes, "main");
}

std::optional<Obstacle> obstacle_to(PropagatorKind kind, const Problem& problem,
                                    const SpareMemory& spare, const Resources& resources) {
  if (kind == PropagatorKind::cpu) {
    return lack_of_memory(kind, cpu_bytes(problem) + spare.cpu_table_bytes, spare, resources);
  }
  if (const auto* const none = std::get_if<Refusal>(&resources.gpu)) return Obstacle{none->reason};
  if (kind == PropagatorKind::cufft)
    return lack_of_memory(kind, cufft_bytes(problem), spare, resources);

  const auto plan = plan_fused(problem, std::get<gpu::DeviceInfo>(resources.gpu));
  if (const auto* const refusal = std::get_if<Refusal>(&plan)) return Obstacle{refusal->reason};
  return lack_of_memory(kind,
                        fused_bytes(problem, std::get<FusedPlan>(plan)) + spare.fused_table_bytes,
                        spare, resources);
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
                         const Resources& resources, const SpareMemory& spare) {
  std::string reasons;
  Obstacle last;
  for (const PropagatorKind kind : all_propagator_kinds) {
    if (asked_for && kind != asked_for) continue;
    const std::optional<Obstacle> obstacle = obstacle_to(kind, problem, spare, resources);
    if (!obstacle) {
      const double taken = kind == PropagatorKind::cpu ? cpu_bytes(problem) : 0;
      return {kind, reasons, resources.host_bytes - taken - margin_bytes};
    }
    if (obstacle->reason != last.reason)
      reasons += (reasons.empty() ? "" : "; ") + obstacle->reason;
    last = *obstacle;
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

Backend Hardware::backend(PropagatorKind kind) const {
  if (kind == PropagatorKind::cpu) return cpu_backend();
  gpu::Device& device = *std::get<GpuPointer>(gpu_);
  return kind == PropagatorKind::fused ? fused_backend(device) : cufft_backend(device);
}

}  // namespace wigner
