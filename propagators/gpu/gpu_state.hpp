#pragma once

#include <memory>
#include <vector>

#include "core/gpu/device.hpp"
#include "propagators/gpu/arguments.hpp"
#include "propagators/state.hpp"

namespace wigner {

/// A state in device memory, for `cufft` and `fused` alike.
class GpuState final : public State {
 public:
  GpuState(const Grid& grid, gpu::Device& device);

  /// The device memory for the cells and the projections.
  static double bytes(const Grid& grid);

  [[nodiscard]] gpu::Device& device() const { return device_; }
  [[nodiscard]] const kernels::StateView& view() const { return view_; }
  [[nodiscard]] Real* cells() const override { return cells_.data(); }

  void fill(const Expression& w) override;
  void fill_from_modes(const ComplexExpression& modes) override;
  void combine(double weight, const State& other, double other_weight) override;

 private:
  static Index projection_cells(const Grid& grid);

  void write_cells(Index first_cell, std::span<const Real> values) override;
  void read_cells(Index first_cell, std::span<Real> values) override;
  std::vector<double> sum_planes() override;
  void form_marginal(const AxisSum& shape) override;
  std::vector<double> sum_marginal(const AxisSum& shape) override;

  gpu::Device& device_;
  gpu::Buffer<Real> cells_;
  std::vector<gpu::Buffer<double>> variable_tables_;
  kernels::StateView view_{};

  std::unique_ptr<gpu::Module> kernels_;
  gpu::Buffer<double> marginal_;
  gpu::Buffer<double> projection_;
};

/// A launch with a thread for each of `count` items.
gpu::Launch thread_for_each(Index count);

/// A launch with a block for each momentum plane.
gpu::Launch block_for_each_plane(const Grid& grid);

}  // namespace wigner
