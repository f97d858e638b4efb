#include "propagators/gpu/gpu_state.hpp"

#include <algorithm>

#include "core/expression/evaluator.hpp"
#include "propagators/gpu/batched_transform.hpp"
#include "propagators/gpu/source_builder.hpp"

namespace wigner {

gpu::Launch thread_for_each(Index count) {
  return {.blocks = (count + kernels::block_size - 1) / kernels::block_size,
          .threads = kernels::block_size};
}

gpu::Launch block_for_each_plane(const Grid& grid) {
  return {.blocks = grid.cells(position_axes), .threads = kernels::block_size};
}

/// Room for the results of `sum_planes` and of `sum_marginal`.
Index GpuState::projection_cells(const Grid& grid) {
  Index most = sums_of_a_plane * grid.cells(position_axes);
  if (!grid.has(Axis::y)) return most;
  for (const auto& [first, second] : projection_axes) {
    most = std::max(most, grid[first].points * grid[second].points);
  }
  return most;
}

double GpuState::bytes(const Grid& grid) {
  const Index sums = marginal_cells(grid) + projection_cells(grid);
  return grid.bytes(sizeof(Real)) + static_cast<double>(sums) * sizeof(double);
}

GpuState::GpuState(const Grid& grid, gpu::Device& device)
    : State(grid),
      device_(device),
      cells_(device, grid.cells()),
      kernels_(device.load(SourceBuilder().build("propagators/gpu/state.cu"))),
      marginal_(device, marginal_cells(grid)),
      projection_(device, projection_cells(grid)) {
  view_.cells = cells_.data();
  std::ranges::transform(grid.extents().values, view_.grid.points,
                         [](Index points) { return static_cast<int>(points); });
  std::ranges::transform(variable_tables(grid), view_.grid.tables,
                         [&](const std::vector<double>& table) {
                           return variable_tables_.emplace_back(device, table).data();
                         });
}

// Each of these waits for its work, as what it uses may be gone once it returns.

void GpuState::fill(const Expression& w) {
  SourceBuilder source;
  source.function("initial_value", w);
  const auto module = device_.load(source.build("propagators/gpu/fill.cu"));
  module->launch("fill", block_for_each_plane(grid()), kernels::FillArguments{view_});
  device_.synchronize();
}

void GpuState::fill_from_modes(const ComplexExpression& modes) {
  SourceBuilder source;
  source.spectral_axes(grid().momenta());
  source.all_of("initial_mode", std::array{modes.re, modes.im});
  const auto module = device_.load(source.build("propagators/gpu/fill_modes.cu"));

  constexpr double batch_bytes = 16 << 20;
  const Sheets sheets(grid(), grid().momenta());
  BatchedTransform transforms(sheets, batch_bytes, device_);
  const gpu::Buffer<kernels::Complex> spectra(device_,
                                              transforms.sheets_in_a_batch() * sheets.modes);
  const gpu::Memory work = device_.allocate(transforms.work_bytes());
  transforms.for_each_batch([&](const kernels::Batch& batch, gpu::RealTransform& transform) {
    module->launch(
        "fill_modes", thread_for_each(batch.count * sheets.modes),
        kernels::Spectra{spectra.data(), view_.grid, batch, static_cast<int>(sheets.modes)});
    transform.backward(spectra.data(), cells() + batch.first * sheets.size, work.get());
  });
  device_.synchronize();
}

void GpuState::combine(double weight, const State& other, double other_weight) {
  kernels_->launch("combine", block_for_each_plane(grid()),
                   kernels::CombineArguments{view_, weight, other.cells(), other_weight});
  device_.synchronize();
}

void GpuState::write_cells(Index first_cell, std::span<const Real> values) {
  device_.upload(cells_.data() + first_cell, values.data(), values.size_bytes());
}

void GpuState::read_cells(Index first_cell, std::span<Real> values) {
  device_.download(values.data(), cells_.data() + first_cell, values.size_bytes());
}

std::vector<double> GpuState::sum_planes() {
  kernels_->launch("sum_planes", block_for_each_plane(grid()),
                   kernels::SumPlanesArguments{view_, projection_.data()});
  return gpu::download(device_, projection_.data(), sums_of_a_plane * grid().cells(position_axes));
}

void GpuState::form_marginal(const AxisSum& shape) {
  kernels_->launch("form_marginal", thread_for_each(shape.outer * shape.inner),
                   kernels::SumAxisArguments<Real>{cells_.data(), shape.outer, shape.length,
                                                   shape.inner, marginal_.data()});
}

std::vector<double> GpuState::sum_marginal(const AxisSum& shape) {
  kernels_->launch("sum_marginal", thread_for_each(shape.outer * shape.inner),
                   kernels::SumAxisArguments<double>{marginal_.data(), shape.outer, shape.length,
                                                     shape.inner, projection_.data()});
  return gpu::download(device_, projection_.data(), shape.outer * shape.inner);
}

}  // namespace wigner
