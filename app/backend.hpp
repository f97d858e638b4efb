#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "core/description.hpp"
#include "core/errors.hpp"
#include "core/gpu/device.hpp"
#include "initial/initial_state.hpp"
#include "propagators/propagator.hpp"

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

/// How seldom the spectra are looked at for that to cost 1% to 2% of the steps. It is a rule and
/// not a timing, so that a config always gets the same warnings.
Step steps_between_looks(PropagatorKind kind, const Grid& grid);

/// The GPU or CPU cores that a config asks for. It can serve one run after another.
class Hardware {
 public:
  /// Comes before the others. Throws a KeyError if there are GPUs, but not the one named.
  void select(const Compute& compute);

  [[nodiscard]] Resources resources() const;
  [[nodiscard]] std::string name_for(PropagatorKind kind) const;
  [[nodiscard]] Backend backend(PropagatorKind kind) const;

 private:
  std::optional<int> opened_;  ///< The number that `gpu_` answers to.
  std::variant<std::unique_ptr<gpu::Device>, Refusal> gpu_ = Refusal{"no GPU was asked for"};
};

}  // namespace wigner
