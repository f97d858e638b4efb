#pragma once

#include "initial/initial_state.hpp"
#include "propagators/device/device.hpp"

namespace wigner {

/// What a run may use.
struct Resources {
  std::variant<gpu::DeviceInfo, Refusal> gpu;
  double gpu_bytes = 0;
  double host_bytes = 0;
};

/// What a login node plans for: the limits of an H100, and more memory than any card has.
Resources gpu_node();

/// Throws a KeyError unless the survey has this GPU.
void require_gpu(int number, const gpu::Survey& survey);

struct MemoryNeed {
  double gpu_bytes = 0;
  double host_bytes = 0;
};

struct Choice {
  PropagatorKind kind = PropagatorKind::cpu;
  std::string why_not_faster;   ///< Why "auto" passed over those before it; empty if it did not.
  double spare_host_bytes = 0;  ///< The main memory that stepping leaves free.
  MemoryNeed need;

  /// Why "auto" took it.
  [[nodiscard]] std::string reason() const {
    return why_not_faster.empty() ? "it is the fastest" : why_not_faster;
  }
};

/// The one place that picks a propagator. Only "auto" ever passes over one.
/// Throws a KeyError if none that may be chosen can run the problem.
Choice choose_propagator(const Problem& problem, std::optional<PropagatorKind> asked_for,
                         const Resources& resources, const SpareMemory& spare = {});

/// How seldom the spectra are taken for that to cost 1% to 2% of the steps. It is a rule and
/// not a timing, so that a config always gets the same warnings.
Step steps_between_spectra(PropagatorKind kind, const Grid& grid);

class TooLargeForABatch : public Interrupted {
 public:
  using Interrupted::Interrupted;
};

/// The GPU or the CPU cores that a description asks for. A GPU is opened once in a process, and
/// keeps its kernels from one simulation to the next.
class Hardware {
 public:
  /// Throws a KeyError if there are GPUs, but not the one named.
  explicit Hardware(const Compute& compute);

  /// While the result lives, the calling thread has these threads, and the GPU to itself.
  [[nodiscard]] std::shared_ptr<void> use() const;

  [[nodiscard]] Resources resources() const;
  [[nodiscard]] std::string name_for(PropagatorKind kind) const;
  [[nodiscard]] Backend backend(PropagatorKind kind) const;

  /// From now on the simulations of the calling thread run beside those of other threads, on a
  /// queue of their own. One that needs more of either memory than this throws TooLargeForABatch.
  static void join_batch(double bytes);
  static void require_within_batch(const MemoryNeed& need);

  /// Before the process ends. Each closes with its last user.
  static void close_gpus();

 private:
  struct Gpu;
  /// By the number of the card, and that of the queue.
  static std::map<std::pair<int, int>, std::shared_ptr<Gpu>>& open_gpus();
  std::shared_ptr<Gpu> open(int card);

  int threads_;
  std::shared_ptr<Gpu> gpu_;
  Refusal why_no_gpu_{"no GPU was asked for"};
};

}  // namespace wigner
