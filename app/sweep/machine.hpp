#pragma once

#include "app/sweep/plan.hpp"

namespace wigner::sweep {

/// The part of the machine that one worker has.
struct Slot {
  std::optional<int> device;    ///< Empty for the one that each config names.
  int threads = 1;              ///< Unless a config says how many.
  std::vector<int> cpus;        ///< Empty unless OpenMP binds threads, which would put all on one.
  int batch = 1;                ///< How many small runs it makes at a time,
  double bytes_in_a_batch = 0;  ///< and the memory for each.
};

/// Shares this machine among the runs of a sweep. It opens no GPU: the workers do.
class Machine {
 public:
  /// With no `devices` it takes all. Throws an InputError if one is not there.
  explicit Machine(std::vector<int> devices);

  /// What a run has if it is alone, on the smallest of the GPUs. Throws a KeyError.
  Resources resources_for(const Compute& compute);

  /// By default one for each GPU or else for each core, as far as the memory holds them.
  /// Throws an InputError if it cannot hold `jobs` of them.
  std::vector<Slot> slots_for(const Plan& plan, std::optional<int> jobs);

 private:
  const gpu::Survey& survey();
  std::vector<int> usable_devices();
  const gpu::DeviceInfo& smallest_gpu();

  std::vector<int> devices_;
  std::optional<gpu::Survey> survey_;  ///< It takes a while, so a sweep on the CPU does without.
  double host_bytes_;
  std::vector<std::pair<Compute, Resources>> of_team_;
};

}  // namespace wigner::sweep
