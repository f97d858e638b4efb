#include "propagators/gpu/gpu_state.hpp"

#include <numeric>

#include "core/expression/evaluator.hpp"
#include "propagators/gpu/batched_transform.hpp"
#include "propagators/gpu/source_builder.hpp"

namespace wigner {

gpu::Launch thread_for_each(Index count) {
  return {.blocks = ceil_div(count, kernels::block_size), .threads = kernels::block_size};
}

gpu::Launch block_for_each_plane(const Grid& grid) {
  return {.blocks = grid.cells(position_axes), .threads = kernels::block_size};
}

std::shared_ptr<void> GpuState::scratch(std::size_t bytes) {
  std::shared_ptr<void> memory = scratch_.lock();
  if (memory && bytes <= scratch_bytes_) return memory;
  memory = device_.allocate(bytes);
  scratch_ = memory;
  scratch_bytes_ = bytes;
  return memory;
}

double GpuState::bytes(const Grid& grid, Precision precision) {
  const Index sums = marginal_cells(grid) + projection_sums(grid);
  return grid.bytes(real_bytes(precision)) + static_cast<double>(sums) * sizeof(double);
}

GpuState::GpuState(const Grid& grid, Precision precision, gpu::Device& device,
                   const BorrowedMemory& borrowed)
    : LocalState(grid, precision),
      device_(device),
      own_cells_(device, borrowed.cells != nullptr ? 0 : grid.cells() * real_bytes(precision)),
      kernels_(device.load(SourceBuilder(precision).build("propagators/gpu/state.cu"))),
      own_marginal_(device, borrowed.cells != nullptr ? 0 : marginal_cells(grid)),
      marginal_(borrowed.cells != nullptr ? borrowed.marginal : own_marginal_.data()),
      sums_(device, projection_sums(grid)) {
  move_to(borrowed.cells != nullptr ? borrowed.cells : own_cells_.data());
  std::ranges::transform(grid.extents().values, grid_view_.points,
                         [](Index points) { return static_cast<int>(points); });
  const auto tables = variable_tables(grid);
  std::vector<double> all;
  for (const std::vector<double>& table : tables) all.insert(all.end(), table.begin(), table.end());
  variable_tables_ = {device, all};
  const double* next = variable_tables_.data();
  std::ranges::transform(tables, grid_view_.tables, [&](const std::vector<double>& table) {
    return std::exchange(next, next + table.size());
  });
}

// Each of these waits for its work, as what it uses may be gone once it returns.

double GpuState::fill_cells(const Expression& w, double factor) {
  SourceBuilder source(precision());
  source.function("initial_value", w);
  const auto module = device_.load(source.build("propagators/gpu/fill.cu"));
  module->launch("fill", block_for_each_plane(grid()),
                 kernels::FillArguments{view(), factor, sums_.data()});
  const std::vector<double> sizes =
      gpu::download(device_, sums_.data(), grid().cells(position_axes));
  return std::accumulate(sizes.begin(), sizes.end(), 0.0);
}

void GpuState::fill_cells_from_modes(const ComplexExpression& modes) {
  SourceBuilder source(Precision::float64);
  source.spectral_axes(grid().momenta());
  source.all_of("initial_mode", std::array{modes.re, modes.im});
  const auto module = device_.load(source.build("propagators/gpu/fill_modes.cu"));

  constexpr double batch_bytes = 8 << 20;
  const FftLayout layout(grid(), grid().momenta());
  BatchedTransform transforms(layout, batch_bytes, device_);
  const gpu::Buffer<kernels::PreciseComplex> spectra(device_,
                                                     transforms.slices_in_a_batch() * layout.modes);
  const gpu::Buffer<double> values(device_, transforms.slices_in_a_batch() * layout.size);
  const gpu::Memory work = device_.allocate(transforms.work_bytes());
  transforms.for_each_batch([&](const kernels::Batch& batch, gpu::RealTransform& transform) {
    module->launch(
        "fill_modes", thread_for_each(batch.count * layout.modes),
        kernels::Spectra{spectra.data(), grid_view_, batch, static_cast<int>(layout.modes)});
    transform.backward(spectra.data(), values.data(), work.get());
    const Index count = batch.count * layout.size;
    kernels_->launch(
        "set_cells", thread_for_each(count),
        kernels::SetCellsArguments{cells(), batch.first * layout.size, count, values.data()});
  });
  device_.synchronize();
}

void GpuState::combine_cells(double weight, const State& other, double other_weight) {
  kernels_->launch("combine", block_for_each_plane(grid()),
                   kernels::CombineArguments{view(), weight, cells_of_local(other), other_weight});
  device_.synchronize();
}

std::vector<double> GpuState::sum_products(const State& other) {
  kernels_->launch("sum_products", block_for_each_plane(grid()),
                   kernels::OverlapArguments{view(), cells_of_local(other), sums_.data()});
  return gpu::download(device_, sums_.data(), grid().cells(position_axes));
}

void GpuState::write_bytes(std::size_t first, std::size_t count, const void* source) {
  device_.upload(static_cast<std::byte*>(cells()) + first, source, count);
}

void GpuState::read_bytes(std::size_t first, std::size_t count, void* destination) {
  device_.download(destination, static_cast<std::byte*>(cells()) + first, count);
}

// These are queued, and one copy at the end brings all their results.

void GpuState::sum_planes() {
  kernels_->launch("sum_planes", block_for_each_plane(grid()),
                   kernels::SumPlanesArguments{view(), sums_.data()});
}

void GpuState::form_marginal(const AxisSum& shape) {
  kernels_->launch("form_marginal", thread_for_each(shape.outer * shape.inner),
                   kernels::SumAxisArguments<kernels::Real>{cells(), shape.outer, shape.length,
                                                            shape.inner, marginal_});
}

void GpuState::sum_marginal(const AxisSum& shape, Index first) {
  kernels_->launch("sum_marginal", thread_for_each(shape.outer * shape.inner),
                   kernels::SumAxisArguments<double>{marginal_, shape.outer, shape.length,
                                                     shape.inner, sums_.data() + first});
}

const double* GpuState::gathered_sums() {
  const std::size_t bytes = projection_sums(grid()) * sizeof(double);
  if (!sums_on_host_) sums_on_host_ = device_.allocate_on_host(bytes);
  device_.download(sums_on_host_.get(), sums_.data(), bytes);
  return static_cast<const double*>(sums_on_host_.get());
}

}  // namespace wigner
