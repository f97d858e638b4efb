#pragma once

// The source and the launch of each kind of fused pass.

#include "core/scheme.hpp"
#include "propagators/fused/shapes.hpp"
#include "propagators/propagator.hpp"

namespace wigner::fused {

/// What a pass reads beside the state. A kernel works it out once, or at each step.
struct Table {
  std::size_t bytes = 0;  ///< 0 if there is none.
  gpu::Launch launch;
  bool depends_on_time = false;
};

/// A kernel that reads and writes the whole state once.
struct Pass {
  std::string kernel;
  gpu::KernelSource source;
  gpu::Launch launch;
  Table factors{};
  Table spectra{};
  Table rescalings{};
  Table phases{};
  std::optional<double> field_delay = std::nullopt;  ///< That of the stage which it begins.
  Index density_parts = 0;  ///< If it sums the density that it leaves, in so many parts.
};

using Passes = std::vector<Pass>;

/// A function of the momenta and the time, to sum over each plane (see sums.cuh).
struct Integrand {
  Expression g;
  bool is_joint = false;
  bool is_routine = true;  ///< Those come first.
};

// Each of these is empty if the card has too little shared memory for even one line.

/// For a stage along one axis that depends on only one other.
Passes plan_lines(const Multiply& stage, Axis other, const Grid& grid, const Platform& platform);

/// For the drifts along x and along y. Also empty if one is no sum over the momenta.
Passes plan_slabs(const std::array<Multiply, 2>& drifts, const Grid& grid, const Platform& platform,
                  bool sums_density);

/// The transform of the columns of a plane, and its reverse, which stand on either side of rows.cu.
Passes plan_columns(AxisRange plane, const Grid& grid, const Platform& platform);

/// For a stage over a plane: one pass if shared memory can hold that, or else three.
Passes plan_planes(const Multiply& stage, const std::vector<Integrand>& integrands,
                   const Grid& grid, const Platform& platform);

/// One pass for a kick and as many of the stages just before it as it can take, which are removed
/// from `earlier`. It may take the stage after it opens too, and then resets that. Empty if it can
/// take none.
Passes plan_merged_kick(std::span<const Stage>& earlier, const Multiply& kick,
                        std::optional<Multiply>& after_opening,
                        const std::vector<Integrand>& integrands, const Grid& grid,
                        const Platform& platform);

/// All the stages of one degree of freedom (see steps.cu and stages.cu).
struct StepPlan {
  struct DistinctStage {
    Axis along;
    bool has_table;
    std::optional<double> field_delay;
  };

  gpu::KernelSource source;
  std::array<Radices, 2> radices{};  ///< Along x and along p_x.
  std::array<gpu::Launch, 2> passes;
  std::optional<gpu::Launch> whole_steps;  ///< In place of those.
  std::vector<DistinctStage> stages;
  std::vector<Rescale> matrices;
  std::vector<Index> body;
  Index table_size = 0;  ///< In pairs of factors.
  std::size_t table_bytes = 0;
};

/// The kick takes the sums of the probes, if there are any.
std::optional<StepPlan> plan_steps(const Scheme& scheme, const FactoredProbes* probes,
                                   const Grid& grid, const Platform& platform);

}  // namespace wigner::fused

namespace wigner {

struct FusedPlan {
  fused::Passes kick;
  fused::Passes after_opening;                           ///< Unless the kick has taken that over.
  std::vector<std::variant<fused::Pass, Rescale>> body;  ///< Less what the kick has taken over.

  std::optional<fused::StepPlan> steps;  ///< In place of those, for one degree of freedom.

  /// Whether the kick can take every sum. If not, a record needs passes of its own.
  bool records_in_kick = false;
};

/// The kernels for a problem, or why there are none. Needs no GPU.
std::variant<FusedPlan, Refusal> plan_fused(const Problem& problem, const gpu::DeviceInfo& device);

}  // namespace wigner
