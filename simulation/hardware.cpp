#include "simulation/hardware.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <atomic>
#include <mutex>

#include "propagators/backends.hpp"
#include "propagators/field_solver.hpp"
#include "support/host.hpp"
#include "support/text.hpp"

namespace wigner {
namespace {

std::mutex opening_mutex;

thread_local int own_queue = 0;
thread_local double bytes_in_batch = HUGE_VAL;

/// For kernels and their tables, cuFFT's plans, and results on their way to the disk.
constexpr double margin_bytes = 64 << 20;

struct Obstacle {
  std::string reason;
  bool is_memory = false;
};

std::variant<MemoryNeed, Refusal> need_of(PropagatorKind kind, const Problem& problem,
                                          const SpareMemory& spare, const Resources& resources) {
  const double of_field = problem.scheme.field ? field_bytes(problem.scheme.field->second) : 0;
  const double beside_state = spare.state_bytes + of_field + margin_bytes;
  if (kind == PropagatorKind::cpu) {
    return MemoryNeed{0, spare.copies * cpu_bytes(problem) + spare.cpu_table_bytes + beside_state +
                             of_field + spare.host_bytes};
  }
  if (const auto* const none = std::get_if<Refusal>(&resources.gpu)) return *none;
  const auto on_gpu = [&](double bytes) {
    return MemoryNeed{spare.copies * bytes + beside_state,
                      spare.host_bytes + of_field + margin_bytes};
  };
  if (kind == PropagatorKind::cufft) return on_gpu(cufft_bytes(problem));

  const auto plan = plan_fused(problem, std::get<gpu::DeviceInfo>(resources.gpu));
  if (const auto* const refusal = std::get_if<Refusal>(&plan)) return *refusal;
  return on_gpu(fused_bytes(problem, std::get<FusedPlan>(plan)) + spare.fused_table_bytes);
}

std::optional<Obstacle> obstacle_to(PropagatorKind kind,
                                    const std::variant<MemoryNeed, Refusal>& need,
                                    const Resources& resources) {
  if (const auto* const refusal = std::get_if<Refusal>(&need)) return Obstacle{refusal->reason};
  const auto lack = [&](double bytes, double available, std::string_view place) {
    return Obstacle{fmt::format("{} needs {} of {} memory and {} is free", name_of(kind),
                                format_bytes(bytes), place, format_bytes(available)),
                    true};
  };
  const auto [on_gpu, on_host] = std::get<MemoryNeed>(need);
  if (on_gpu > resources.gpu_bytes) return lack(on_gpu, resources.gpu_bytes, "GPU");
  if (on_host > resources.host_bytes) return lack(on_host, resources.host_bytes, "main");
  return std::nullopt;
}

}  // namespace

Resources gpu_node() {
  constexpr std::size_t kibibyte = 1024;
  constexpr double bytes = 512.0 * (1 << 30);
  const gpu::DeviceInfo card{.name = "an H100",
                             .architecture = 90,
                             .shared_bytes_per_block = 227 * kibibyte,
                             .shared_bytes_per_multiprocessor = 228 * kibibyte,
                             .registers_per_multiprocessor = 65536,
                             .threads_per_multiprocessor = 2048,
                             .multiprocessors = 132,
                             .most_blocks_in_a_cluster = 8};
  return {card, bytes, bytes};
}

void require_gpu(int number, const gpu::Survey& survey) {
  if (number < std::ssize(survey.devices)) return;
  const std::string instead = survey.devices.empty()
                                  ? survey.why_none
                                  : fmt::format("the last is number {}", survey.devices.size() - 1);
  throw KeyError("compute.device",
                 fmt::format("there is no GPU {}; {} (see wigner_sim info)", number, instead));
}

Choice choose_propagator(const Problem& problem, std::optional<PropagatorKind> asked_for,
                         const Resources& resources, const SpareMemory& spare) {
  std::string reasons;
  Obstacle last;
  for (const PropagatorKind kind : all_propagator_kinds) {
    if (asked_for && kind != asked_for) continue;
    const auto need = need_of(kind, problem, spare, resources);
    const std::optional<Obstacle> obstacle = obstacle_to(kind, need, resources);
    if (!obstacle) {
      const double taken = kind == PropagatorKind::cpu ? spare.copies * cpu_bytes(problem) : 0;
      return {kind, reasons, resources.host_bytes - taken - margin_bytes,
              std::get<MemoryNeed>(need)};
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

Step steps_between_spectra(PropagatorKind kind, const Grid& grid) {
  if (kind == PropagatorKind::cpu) return grid.has(Axis::y) ? 12 : 48;
  // With one degree of freedom the projection is the state, which must cross the bus.
  if (!grid.has(Axis::y))
    return (kind == PropagatorKind::fused ? 4 : 1) *
           (512 + std::min<Step>(4096, grid.cells() / 1024));

  // On a small grid, the launches and the wait for the result outweigh reading the state.
  const Step steps = kind == PropagatorKind::fused ? 32 + 1'500'000'000 / grid.cells()
                                                   : 8 + 128'000'000 / grid.cells();
  return std::min<Step>(steps, 2048);
}

struct Hardware::Gpu {
  explicit Gpu(std::unique_ptr<gpu::Device> opened) : device(std::move(opened)) {}

  std::unique_ptr<gpu::Device> device;
  std::recursive_mutex mutex;
};

/// It is never destroyed, as CUDA may have shut down by then.
std::map<std::pair<int, int>, std::shared_ptr<Hardware::Gpu>>& Hardware::open_gpus() {
  static auto* const gpus = new std::map<std::pair<int, int>, std::shared_ptr<Gpu>>;
  return *gpus;
}

Hardware::Hardware(const Compute& compute)
    : threads_(compute.threads > 0 ? compute.threads : default_threads()) {
  if (compute.propagator == PropagatorKind::cpu) return;
  const std::lock_guard lock(opening_mutex);
  std::shared_ptr<Gpu>& first = open_gpus()[{compute.device, 0}];
  if (!first) first = open(compute.device);
  std::shared_ptr<Gpu>& own = open_gpus()[{compute.device, own_queue}];
  if (first && !own) own = std::make_shared<Gpu>(first->device->another_queue());
  gpu_ = own;
}

std::shared_ptr<Hardware::Gpu> Hardware::open(int card) {
  const gpu::Survey survey = gpu::survey_devices();
  why_no_gpu_ = {survey.why_none};
  if (survey.devices.empty()) return nullptr;
  require_gpu(card, survey);
  auto opened = gpu::open_device(card);
  if (const auto* const refusal = std::get_if<Refusal>(&opened)) {
    why_no_gpu_ = *refusal;
    return nullptr;
  }
  return std::make_shared<Gpu>(std::get<0>(std::move(opened)));
}

void Hardware::join_batch(double bytes) {
  static std::atomic<int> queues = 0;
  own_queue = ++queues;
  bytes_in_batch = bytes;
}

void Hardware::require_within_batch(const MemoryNeed& need) {
  if (std::max(need.gpu_bytes, need.host_bytes) > bytes_in_batch)
    throw TooLargeForABatch("its grid has outgrown its share of the memory");
}

void Hardware::close_gpus() {
  const std::lock_guard lock(opening_mutex);
  open_gpus().clear();
}

std::shared_ptr<void> Hardware::use() const {
  if (gpu_) gpu_->mutex.lock();
  std::shared_ptr<void> use(nullptr, [gpu = gpu_, threads = omp_get_max_threads()](void*) {
    omp_set_num_threads(threads);
    if (gpu) gpu->mutex.unlock();
  });
  omp_set_num_threads(threads_);
  if (gpu_) gpu_->device->activate();
  return use;
}

Resources Hardware::resources() const {
  // In a batch, no choice may depend on what the others take. A run keeps to its share, or leaves.
  constexpr double ample_bytes = 1e15;
  if (gpu_ && own_queue != 0) return {gpu_->device->info(), ample_bytes, ample_bytes};
  if (!gpu_) return {why_no_gpu_, 0, available_memory()};
  const auto in_use = use();
  return {gpu_->device->info(), static_cast<double>(gpu_->device->free_bytes()),
          available_memory()};
}

std::string Hardware::name_for(PropagatorKind kind) const {
  if (kind != PropagatorKind::cpu) return gpu_->device->info().name;
  return fmt::format("{}, {}", processor_name(), format_count(threads_, "thread"));
}

Backend Hardware::backend(PropagatorKind kind) const {
  if (kind == PropagatorKind::cpu) return cpu_backend();
  return (kind == PropagatorKind::fused ? fused_backend : cufft_backend)(*gpu_->device);
}

}  // namespace wigner
