#pragma once

#include "propagators/gpu/gpu_rescaler.hpp"
#include "propagators/gpu/gpu_state.hpp"
#include "propagators/propagator.hpp"

namespace wigner {

/// What `cufft` and `fused` share: the sums of the probes, and the Rescale stages.
class GpuPropagator : public Propagator {
 public:
  /// The device memory for those and the state.
  static double bytes(const Problem& problem);

 protected:
  GpuPropagator(Problem given, GpuState& state);

  [[nodiscard]] kernels::StateView view() const { return state_.view(); }

  void add_rescaling(const Rescale& stage);

  /// Where the next record's plane sums go (see FactoredProbes), as (column, plane).
  [[nodiscard]] double* plane_sums() const;

  /// Queues a record from the plane sums as they stand.
  void record_plane_sums(double time);

 private:
  struct Unweighed {
    double time;
    bool is_full;
  };

  /// For steps that a back end holds back, to launch many at once.
  virtual void launch_queued() {}

  void record_sums(double time) final;
  std::vector<double> take_records() final;
  void weigh_records();
  void download_records();

  gpu::Device& device_;
  const GpuState& state_;

  std::shared_ptr<gpu::Module> probe_kernels_;
  gpu::Buffer<double> plane_sums_;  ///< Of several records, which one launch then weighs.
  std::vector<Unweighed> unweighed_;
  gpu::Buffer<int> column_of_term_;
  gpu::Buffer<double> queued_records_;
  std::size_t queued_count_ = 0;
  std::vector<double> downloaded_records_;
};

/// The back end whose propagators come from compile(problem, state).
Backend gpu_backend(gpu::Device& device, auto compile) {
  return {[&device](const Grid& grid, Precision precision) {
            return std::make_unique<GpuState>(grid, precision, device);
          },
          [compile](const Problem& problem, State& state) {
            return compile(with_field_of(state, problem), dynamic_cast<GpuState&>(state));
          },
          [&device](const Grid& grid, Precision precision, const BorrowedMemory& memory) {
            return std::make_unique<GpuState>(grid, precision, device, memory);
          }};
}

}  // namespace wigner
