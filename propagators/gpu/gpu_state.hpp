#pragma once

#include "propagators/device/device.hpp"
#include "propagators/gpu/arguments.hpp"
#include "propagators/state.hpp"

namespace wigner {

/// A state in device memory, for `cufft` and `fused` alike.
class GpuState final : public LocalState {
 public:
  GpuState(const Grid& grid, Precision precision, gpu::Device& device,
           const BorrowedMemory& borrowed = {});

  /// The device memory for the cells and the projections.
  static double bytes(const Grid& grid, Precision precision);

  [[nodiscard]] gpu::Device& device() const { return device_; }
  [[nodiscard]] kernels::StateView view() const { return {cells(), grid_view_}; }

  HostMemory allocate_on_host(std::size_t bytes) override {
    return device_.allocate_on_host(bytes);
  }

  std::shared_ptr<FieldSolver> make_field_solver(const MeanField& field, const FieldGrid& points,
                                                 double time) override;

  /// Memory that all its propagators may overwrite: the last that it gave out, if that is still
  /// held and large enough.
  std::shared_ptr<void> scratch(std::size_t bytes);

  /// The sums over its planes as (part, plane), if the last pass has left them for the mean field.
  struct DensityParts {
    const double* values;
    Index count;
  };
  std::optional<DensityParts> density_in_parts;

 private:
  std::vector<double> sum_products(const State& other) override;
  double fill_cells(const Expression& w, double factor) override;
  void fill_cells_from_modes(const ComplexExpression& modes) override;
  void combine_cells(double weight, const State& other, double other_weight) override;
  void write_bytes(std::size_t first, std::size_t count, const void* source) override;
  void read_bytes(std::size_t first, std::size_t count, void* destination) override;
  void sum_planes() override;
  void form_marginal(const AxisSum& shape) override;
  void sum_marginal(const AxisSum& shape, Index first) override;
  const double* gathered_sums() override;

  gpu::Device& device_;
  gpu::Buffer<std::byte> own_cells_;
  gpu::Buffer<double> variable_tables_;
  kernels::GridView grid_view_{};

  std::shared_ptr<gpu::Module> kernels_;
  gpu::Buffer<double> own_marginal_;
  double* marginal_;
  gpu::Buffer<double> sums_;
  HostMemory sums_on_host_;
  std::weak_ptr<void> scratch_;
  std::size_t scratch_bytes_ = 0;
};

/// A launch with a thread for each of `count` items.
gpu::Launch thread_for_each(Index count);

/// A launch with a block for each momentum plane.
gpu::Launch block_for_each_plane(const Grid& grid);

}  // namespace wigner
