#include "app/sweep/machine.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <numeric>

#include "simulation/team/team.hpp"
#include "support/host.hpp"
#include "support/text.hpp"

namespace wigner::sweep {
namespace {

/// What a process with a CUDA context takes beside its arrays, in either memory.
constexpr double context_bytes = 600 << 20;

/// How many of the largest runs fit at once.
Index runs_that_fit(const Plan& plan, double bytes, auto need_of) {
  std::vector<double> needs(plan.demands.size());
  std::ranges::transform(plan.demands, needs.begin(), need_of);
  std::ranges::sort(needs, std::greater{});
  std::partial_sum(needs.begin(), needs.end(), needs.begin());
  return std::max<Index>(1, std::ranges::upper_bound(needs, bytes) - needs.begin());
}

/// A GPU has this many queues in hardware.
constexpr int most_in_a_batch = 32;

/// With this much of either memory for one job. The grids may grow into half of it.
void size_batch(const Plan& plan, double bytes, Slot& slot) {
  double fitting = most_in_a_batch;
  double runs = 0;
  for (const Demand& demand : plan.demands) {
    if (!demand.suits_a_batch) continue;
    ++runs;
    fitting =
        std::min(fitting, bytes / 2 / std::max(demand.memory.gpu_bytes, demand.memory.host_bytes));
  }
  slot.batch = static_cast<int>(std::max(1.0, std::min(fitting, runs)));
  slot.bytes_in_a_batch = bytes / 2 / slot.batch;
}

}  // namespace

Machine::Machine(std::vector<int> devices)
    : devices_(std::move(devices)), host_bytes_(available_memory()) {
  for (const int device : devices_) {
    try {
      require_gpu(device, survey());
    } catch (const KeyError& error) {
      throw InputError(fmt::format("--devices: {}", error.what()));
    }
    if (std::ranges::count(devices_, device) > 1) {
      throw InputError(fmt::format(
          "--devices: GPU {} comes twice; name it once, and let --jobs share it", device));
    }
  }
}

const gpu::Survey& Machine::survey() {
  return survey_ ? *survey_ : survey_.emplace(gpu::survey_devices());
}

std::vector<int> Machine::usable_devices() {
  if (!devices_.empty()) return devices_;
  std::vector<int> all(survey().devices.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

const gpu::DeviceInfo& Machine::smallest_gpu() {
  const std::vector<gpu::DeviceInfo>& cards = survey().devices;
  return cards[std::ranges::min(usable_devices(), {},
                                [&](int device) { return cards[device].total_bytes; })];
}

Resources Machine::resources_for(const Compute& compute) {
  if (Team::joined() != nullptr) {
    const auto known = std::ranges::find(of_team_, compute, &std::pair<Compute, Resources>::first);
    return known != of_team_.end()
               ? known->second
               : of_team_.emplace_back(compute, Hardware(compute).resources()).second;
  }
  if (compute.propagator == PropagatorKind::cpu) return {Refusal{}, 0, host_bytes_};
  if (survey().devices.empty()) return {Refusal{survey().why_none}, 0, host_bytes_};
  if (devices_.empty()) require_gpu(compute.device, survey());
  const gpu::DeviceInfo& card = smallest_gpu();
  return {card, static_cast<double>(card.total_bytes) - context_bytes, host_bytes_};
}

std::vector<Slot> Machine::slots_for(const Plan& plan, std::optional<int> jobs) {
  if (Team::joined() != nullptr && (jobs.value_or(1) > 1 || !devices_.empty())) {
    throw InputError(
        "under a launcher, all processes share each run in turn; leave out --jobs and --devices, "
        "or the launcher");
  }
  if (plan.demands.empty()) return {};
  if (Team::joined() != nullptr)
    return {Slot{.device = std::nullopt, .threads = omp_get_max_threads(), .cpus = {}}};
  const int cores = omp_get_max_threads();
  const bool uses_a_gpu = plan.uses_a_gpu();
  const bool deals_gpus =
      uses_a_gpu && (!devices_.empty() || !plan.largest(&Demand::names_its_gpu));
  const std::vector<int> devices = deals_gpus ? usable_devices() : std::vector<int>{};
  const Index gpus = std::max<Index>(1, std::ssize(devices));

  // A state on its way to the disk may be held once more.
  Index fitting = runs_that_fit(plan, host_bytes_, [&](const Demand& demand) {
    return demand.memory.host_bytes + demand.state_bytes + (uses_a_gpu ? context_bytes : 0);
  });
  if (uses_a_gpu) {
    const auto need = [](const Demand& demand) { return demand.memory.gpu_bytes + context_bytes; };
    fitting = std::min(
        fitting, gpus * runs_that_fit(plan, static_cast<double>(smallest_gpu().total_bytes), need));
  }

  const Index usual = uses_a_gpu ? gpus : cores / std::max(1, plan.largest(&Demand::threads));
  const Index count = jobs ? std::min<Index>(*jobs, std::ssize(plan.demands))
                           : std::clamp<Index>(usual, 1, fitting);
  if (count > fitting) {
    throw InputError(fmt::format("--jobs: the memory holds only {} at a time; write --jobs {}",
                                 format_count(fitting, "run"), fitting));
  }
  std::vector<Slot> slots(count);
  const std::vector<int> cpus = cpus_of_places();
  for (Index slot = 0; slot < count; ++slot) {
    if (!cpus.empty()) {
      const Index first = slot * std::ssize(cpus) / count;
      const Index end = std::max(first + 1, (slot + 1) * std::ssize(cpus) / count);
      slots[slot].cpus.assign(cpus.begin() + first, cpus.begin() + end);
    }
    if (deals_gpus) slots[slot].device = devices[slot % gpus];
    if (uses_a_gpu) {
      const auto on_a_gpu = static_cast<double>(ceil_div(count, gpus));
      const double bytes = std::min(static_cast<double>(smallest_gpu().total_bytes) / on_a_gpu,
                                    host_bytes_ / static_cast<double>(count));
      size_batch(plan, bytes - context_bytes, slots[slot]);
    }
    slots[slot].threads =
        std::max(1, static_cast<int>((slot + 1) * cores / count - slot * cores / count));
  }
  return slots;
}

}  // namespace wigner::sweep
