#pragma once

#include <memory>
#include <vector>

#include "core/gpu/device.hpp"
#include "propagators/gpu/arguments.hpp"
#include "propagators/propagator.hpp"

namespace wigner {

/// What `cufft` and `fused` share: a state on the device, and all that looks at it between steps.
class GpuPropagator : public Propagator {
 public:
  /// The device memory for the state and its sums.
  static double bytes(const Problem& problem);

 protected:
  GpuPropagator(Problem given, gpu::Device& device);

  [[nodiscard]] gpu::Device& device() const { return device_; }
  [[nodiscard]] const kernels::StateView& state() const { return view_; }

  /// The table of plane sums that FactoredProbes describes, as (column, plane).
  [[nodiscard]] double* plane_sums() const { return plane_sums_.data(); }

  /// Queues a record from the plane sums as they stand.
  void record_plane_sums(double time);

 private:
  void record_sums(double time) final;
  std::vector<double> take_records() final;
  void fill_state(const Expression& w) final;
  void write_cells(Index first_cell, std::span<const Real> values) final;
  void read_cells(Index first_cell, std::span<Real> values) final;
  std::vector<double> sum_planes() final;
  void form_marginal(const AxisSum& shape) final;
  std::vector<double> sum_marginal(const AxisSum& shape) final;

  void download_records();
  [[nodiscard]] gpu::Launch block_for_each_plane() const;

  gpu::Device& device_;
  gpu::Buffer<Real> cells_;
  std::vector<gpu::Buffer<double>> variable_tables_;
  kernels::StateView view_{};

  std::unique_ptr<gpu::Module> probe_kernels_;
  gpu::Buffer<double> plane_sums_;
  gpu::Buffer<int> column_of_term_;
  gpu::Buffer<double> queued_records_;
  std::size_t queued_count_ = 0;
  std::vector<double> downloaded_records_;

  std::unique_ptr<gpu::Module> projection_kernels_;
  gpu::Buffer<double> marginal_;
  gpu::Buffer<double> projection_;
};

/// A launch with a thread for each of `count` items.
gpu::Launch thread_for_each(Index count);

}  // namespace wigner
