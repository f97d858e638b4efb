#pragma once

#include "initial/initial_state.hpp"
#include "propagators/device/device.hpp"

namespace wigner {

/// What a run may use. The memory is that of each process.
struct Resources {
  std::variant<gpu::DeviceInfo, Refusal> gpu;
  double gpu_bytes = 0;
  double host_bytes = 0;
  int processes = 0;           ///< Those of a Team, or 0 without one.
  std::string gpu_exchange{};  // NOLINT(readability-redundant-member-init): its Transport, if any
};

/// What a login node plans for: the limits of an H100, and more memory than any card has.
Resources gpu_node();

/// Throws a KeyError unless the survey has this GPU.
void require_gpu(int number, const gpu::Survey& survey);

struct MemoryNeed {
  double gpu_bytes = 0;
  double host_bytes = 0;
};

/// How a grid is split, and what the process with the largest slab sends in a step.
struct Sharing {
  bool is_split = false;
  int processes = 1;
  double exchanges = 0;
  double bytes_sent = 0;
  std::string transport;  ///< Empty until the processes have started.
};

struct Choice {
  PropagatorKind kind = PropagatorKind::cpu;
  std::string why_not_faster;   ///< Why "auto" passed over those before it; empty if it did not.
  double spare_host_bytes = 0;  ///< The main memory that stepping leaves free.
  MemoryNeed need;              ///< Of each process.
  Sharing sharing;

  /// Why "auto" took it.
  [[nodiscard]] std::string reason() const {
    return why_not_faster.empty() ? "it is the fastest" : why_not_faster;
  }
};

/// The one place that picks a propagator. Only "auto" ever passes over one.
/// Throws a KeyError if none that may be chosen can run the problem.
Choice choose_propagator(const Problem& problem, std::optional<PropagatorKind> asked_for,
                         const Resources& resources, const SpareMemory& spare = {});

/// A clause on how many such GPUs would hold a problem, or nothing if it fits or none would. For
/// `gpu_node` they are H100s.
std::string gpus_for(PropagatorKind kind, const Problem& problem, const SpareMemory& spare,
                     Resources resources);

/// How several processes share this grid, or why they do not.
std::string note_on_sharing(const Choice& choice, const Grid& grid, int processes);

/// How seldom the spectra are taken for that to cost 1% to 2% of the steps. It is a rule and
/// not a timing, so that a config always gets the same warnings.
Step steps_between_spectra(PropagatorKind kind, const Grid& grid);

class TooLargeForABatch : public Interrupted {
 public:
  using Interrupted::Interrupted;
};

/// The GPU or the CPU cores that a description asks for. A GPU is opened once in a process, and
/// keeps its kernels from one simulation to the next. In a Team, the processes of a node take the
/// GPUs in turn, from `compute.device` on.
class Hardware {
 public:
  /// Throws a KeyError if there are GPUs, but not the one named.
  explicit Hardware(const Compute& compute);

  /// While the result lives, the calling thread has these threads, and the GPU to itself.
  [[nodiscard]] std::shared_ptr<void> use() const;

  // With a Team, these are for all its processes, and for the first to call.
  [[nodiscard]] Resources resources() const;
  [[nodiscard]] std::string name_for(const Choice& choice) const;
  [[nodiscard]] Backend backend(PropagatorKind kind) const;

  // These are for this process alone.
  [[nodiscard]] Resources own_resources() const;
  [[nodiscard]] Backend own_backend(PropagatorKind kind) const;
  [[nodiscard]] gpu::Device* device() const;  ///< Null if it has none.

  /// Takes this for GPU 0 from now on.
  static void provide_gpu(std::unique_ptr<gpu::Device> device);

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

  Compute compute_;
  int threads_;
  std::shared_ptr<Gpu> gpu_;
  Refusal why_no_gpu_{"no GPU was asked for"};
};

}  // namespace wigner
