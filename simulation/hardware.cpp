#include "simulation/hardware.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <atomic>
#include <mutex>

#include "propagators/backends.hpp"
#include "propagators/field_solver.hpp"
#include "simulation/team/team.hpp"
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

/// For stepping in one process. `fused` must have a plan.
double bytes_of(PropagatorKind kind, const Problem& problem, const gpu::DeviceInfo* card) {
  if (kind == PropagatorKind::cpu) return cpu_bytes(problem);
  if (kind == PropagatorKind::cufft) return cufft_bytes(problem);
  const auto plan = plan_fused(problem, *card);
  if (const auto* const refusal = std::get_if<Refusal>(&plan))
    throw KeyError("compute.propagator", refusal->reason + "; write \"cufft\"");
  return fused_bytes(problem, std::get<FusedPlan>(plan));
}

slabs::TableBytes table_bytes_of(PropagatorKind kind, const gpu::DeviceInfo* card) {
  return [=](const Problem& part) {
    const double marginal = static_cast<double>(marginal_cells(part.grid)) * sizeof(double);
    // `cpu` keeps marginals of its own, but only one part of a step has them.
    const double marginals = kind == PropagatorKind::cpu ? 2 * marginal : marginal;
    slabs::Tables tables{bytes_of(kind, part, card) - part.state_bytes() - marginals};
    if (kind == PropagatorKind::fused) {
      tables.scratch_bytes =
          static_cast<double>(fused_scratch_bytes(std::get<FusedPlan>(plan_fused(part, *card))));
    }
    return tables;
  };
}

/// Whether or not the memory holds it.
std::variant<Choice, Refusal> need_of(PropagatorKind kind, const Problem& problem,
                                      const SpareMemory& spare, const Resources& resources) {
  const bool is_on_cpu = kind == PropagatorKind::cpu;
  const auto* const card = std::get_if<gpu::DeviceInfo>(&resources.gpu);
  if (!is_on_cpu && card == nullptr) return std::get<Refusal>(resources.gpu);
  if (kind == PropagatorKind::fused) {
    const auto plan = plan_fused(problem, *card);
    if (const auto* const refusal = std::get_if<Refusal>(&plan)) return *refusal;
  }

  Choice choice;
  choice.kind = kind;
  const double of_field = problem.scheme.field ? field_bytes(problem.scheme.field->second) : 0;
  double stepping = 0;
  double share = 1;
  if (resources.processes > 0 && slabs::can_split(problem.grid, resources.processes, is_on_cpu)) {
    const slabs::SlabCost cost =
        slabs::cost_on_slabs(problem, resources.processes, table_bytes_of(kind, card));
    const double row =
        problem.grid.bytes(sizeof(double)) / static_cast<double>(problem.grid[Axis::x].points);
    stepping = cost.state_bytes + cost.table_bytes + (is_on_cpu ? 2 * row : 0);
    share = cost.state_bytes / problem.state_bytes();
    choice.sharing = {true, resources.processes, cost.exchanges, cost.bytes_sent,
                      is_on_cpu ? "MPI" : resources.gpu_exchange};
  } else {
    stepping = bytes_of(kind, problem, card) + of_field / spare.copies;
  }
  stepping *= spare.copies;
  // The first process has a frame as it is made and on its way to the disk.
  const double frames = choice.sharing.is_split ? 3 * frame_bytes(problem.grid) : 0;
  const double on_fused = kind == PropagatorKind::fused ? spare.fused_table_bytes : 0;
  const double tables = is_on_cpu ? spare.cpu_table_bytes : on_fused;
  const double with_state = stepping + share * (spare.state_bytes + tables) + margin_bytes;
  const double on_host =
      share * spare.resampling.state + spare.resampling.buffers + of_field + frames;
  choice.need = is_on_cpu ? MemoryNeed{0, with_state + on_host}
                          : MemoryNeed{with_state, on_host + margin_bytes};
  // Snapshots of a split state do not wait in the first process, which would then hold it all.
  if (!choice.sharing.is_split)
    choice.spare_host_bytes = resources.host_bytes - (is_on_cpu ? stepping : 0) - margin_bytes;
  return choice;
}

/// Whether they are those of `gpu_node`, and of no real card.
bool is_planned(const Resources& resources) {
  const auto* const card = std::get_if<gpu::DeviceInfo>(&resources.gpu);
  return card != nullptr && card->total_bytes == 0;
}

std::optional<Obstacle> obstacle_to(const std::variant<Choice, Refusal>& either,
                                    const Resources& resources, auto advice) {
  if (const auto* const refusal = std::get_if<Refusal>(&either)) return Obstacle{refusal->reason};
  const auto& choice = std::get<Choice>(either);
  const auto lack = [&](double bytes, double available, std::string_view place) {
    const int count = choice.sharing.processes;
    return fmt::format("{} needs {} of {} memory{}{}", name_of(choice.kind), format_bytes(bytes),
                       place, count > 1 ? fmt::format(" in each of {} processes", count) : "",
                       is_planned(resources) ? "" : " and " + format_bytes(available) + " is free");
  };
  const auto [on_gpu, on_host] = choice.need;
  if (on_gpu > resources.gpu_bytes)
    return Obstacle{lack(on_gpu, resources.gpu_bytes, "GPU") + advice(), true};
  if (on_host > resources.host_bytes)
    return Obstacle{lack(on_host, resources.host_bytes, "main"), true};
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

std::string gpus_for(PropagatorKind kind, const Problem& problem, const SpareMemory& spare,
                     Resources resources) {
  constexpr double of_a_large_card = 78.0 * (1 << 30);
  if (is_planned(resources)) resources.gpu_bytes = of_a_large_card;
  const auto need = need_of(kind, problem, spare, resources);
  const auto* const choice = std::get_if<Choice>(&need);
  if (choice == nullptr || choice->need.gpu_bytes <= resources.gpu_bytes) return "";
  const double fewest = std::max(2.0, spare.copies * problem.state_bytes() / resources.gpu_bytes);
  if (!(fewest <= most_points)) return "";
  const Grid& grid = problem.grid;
  std::array<Index, 3> last_slab{};
  for (int count = std::max(static_cast<int>(fewest), resources.processes + 1);
       slabs::can_split(grid, count, false); ++count) {
    const std::array slab{ceil_div(grid[Axis::x].points, count),
                          ceil_div(grid[Axis::y].points, count),
                          ceil_div(grid[Axis::p_x].points / 2, count)};
    if (std::exchange(last_slab, slab) == slab) continue;
    resources.processes = count;
    if (std::get<Choice>(need_of(kind, problem, spare, resources)).need.gpu_bytes >
        resources.gpu_bytes)
      continue;
    return fmt::format(" ({0} GPUs with {1} each would hold it, as in mpirun -n {0})", count,
                       format_bytes(resources.gpu_bytes));
  }
  return "";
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
    auto need = need_of(kind, problem, spare, resources);
    const std::optional<Obstacle> obstacle = obstacle_to(need, resources, [&] {
      return last.is_memory ? "" : gpus_for(kind, problem, spare, resources);
    });
    if (!obstacle) {
      std::get<Choice>(need).why_not_faster = reasons;
      return std::get<Choice>(need);
    }
    if (obstacle->reason != last.reason)
      reasons += (reasons.empty() ? "" : "; ") + obstacle->reason;
    last = *obstacle;
  }
  if (last.is_memory) {
    const int count = resources.processes;
    const bool are_too_many = count > 1 && !slabs::can_split(problem.grid, count, true);
    if (are_too_many) reasons += "; " + note_on_sharing({}, problem.grid, count);
    throw KeyError("grid", fmt::format("the grid does not fit the memory: {}. Use fewer {}",
                                       reasons, are_too_many ? "processes" : "points"));
  }
  throw KeyError("compute.propagator",
                 fmt::format("this propagator cannot run here: {}. Write \"auto\" to take the "
                             "fastest that can",
                             reasons));
}

std::string note_on_sharing(const Choice& choice, const Grid& grid, int processes) {
  if (choice.sharing.is_split) {
    return fmt::format("{} processes share the grid, and exchange it by {}", processes,
                       choice.sharing.transport);
  }
  return fmt::format(
      "the first of the {} processes runs this alone, as {}", processes,
      slabs::can_split(grid, processes, true)
          ? "one GPU is the quickest for one degree of freedom"
          : fmt::format("they can share only a grid with {} points on each position, and {} on p_x",
                        processes, 2 * processes));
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
    : compute_(compute), threads_(compute.threads > 0 ? compute.threads : default_threads()) {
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
  if (const Team* const team = Team::joined())
    card = (card + team->processes().rank_on_node) % static_cast<int>(survey.devices.size());
  auto opened = gpu::open_device(card);
  if (const auto* const refusal = std::get_if<Refusal>(&opened)) {
    why_no_gpu_ = *refusal;
    return nullptr;
  }
  return std::make_shared<Gpu>(std::get<0>(std::move(opened)));
}

void Hardware::provide_gpu(std::unique_ptr<gpu::Device> device) {
  const std::lock_guard lock(opening_mutex);
  open_gpus()[{0, 0}] = std::make_shared<Gpu>(std::move(device));
}

gpu::Device* Hardware::device() const { return gpu_ ? gpu_->device.get() : nullptr; }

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
  Team* const team = Team::joined();
  return team == nullptr ? own_resources()
                         : std::get<Resources>(team->give(orders::Survey{compute_}));
}

Resources Hardware::own_resources() const {
  // In a batch, no choice may depend on what the others take. A run keeps to its share, or leaves.
  constexpr double ample_bytes = 1e15;
  if (gpu_ && own_queue != 0) return {gpu_->device->info(), ample_bytes, ample_bytes};
  if (!gpu_) return {why_no_gpu_, 0, available_memory()};
  const auto in_use = use();
  return {gpu_->device->info(), static_cast<double>(gpu_->device->free_bytes()),
          available_memory()};
}

std::string Hardware::name_for(const Choice& choice) const {
  std::string name =
      choice.kind != PropagatorKind::cpu
          ? gpu_->device->info().name
          : fmt::format("{}, {}", processor_name(), format_count(threads_, "thread"));
  const Sharing& sharing = choice.sharing;
  if (!sharing.is_split) return name;
  return fmt::format("{} {}, each with {}{}", sharing.processes,
                     sharing.processes == 1 ? "process" : "processes", name,
                     sharing.transport.empty() ? "" : "; " + sharing.transport);
}

Backend Hardware::backend(PropagatorKind kind) const {
  Team* const team = Team::joined();
  if (team == nullptr) return own_backend(kind);
  Compute chosen = compute_;
  chosen.propagator = kind;
  return shared_backend(*team, chosen, own_backend(kind),
                        table_bytes_of(kind, gpu_ ? &gpu_->device->info() : nullptr));
}

Backend Hardware::own_backend(PropagatorKind kind) const {
  if (kind == PropagatorKind::cpu) return cpu_backend();
  return (kind == PropagatorKind::fused ? fused_backend : cufft_backend)(*gpu_->device);
}

}  // namespace wigner
