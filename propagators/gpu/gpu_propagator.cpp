#include "propagators/gpu/gpu_propagator.hpp"

#include <algorithm>
#include <utility>

#include "core/expression/evaluator.hpp"
#include "propagators/gpu/source_builder.hpp"

namespace wigner {
namespace {

/// Records wait on the device until they are asked for, or until there are this many.
constexpr std::size_t most_queued_records = 1024;

gpu::KernelSource probe_source(const FactoredProbes& probes) {
  SourceBuilder source;
  source.integer("integrand_count", std::ssize(probes.integrands));
  source.all_of("integrands", probes.integrands);
  source.one_of("term_weight", probes.weights());
  return source.build("propagators/gpu/probes.cu");
}

std::vector<int> columns_of_terms(const FactoredProbes& probes) {
  std::vector<int> columns;
  columns.reserve(probes.terms.size());
  for (const auto& term : probes.terms) columns.push_back(static_cast<int>(term.column));
  return columns;
}

/// Room for any projection, and for the two results of `sum_planes`.
Index projection_cells(const Grid& grid) {
  Index most = 2 * grid.cells(position_axes);
  for (const auto& [first, second] : projection_axes) {
    most = std::max(most, grid[first].points * grid[second].points);
  }
  return most;
}

}  // namespace

gpu::Launch thread_for_each(Index count) {
  return {.blocks = (count + kernels::block_size - 1) / kernels::block_size,
          .threads = kernels::block_size};
}

double GpuPropagator::bytes(const Problem& problem) {
  const Grid& grid = problem.grid;
  const std::size_t sums = problem.probes.columns() * grid.cells(position_axes) +
                           problem.probes.terms.size() * most_queued_records +
                           marginal_cells(grid) + projection_cells(grid);
  return grid.bytes(sizeof(Real)) + static_cast<double>(sums) * sizeof(double);
}

GpuPropagator::GpuPropagator(Problem given, gpu::Device& device)
    : Propagator(std::move(given)),
      device_(device),
      cells_(device, problem().grid.cells()),
      probe_kernels_(device.load(probe_source(problem().probes))),
      plane_sums_(device, problem().probes.columns() * problem().grid.cells(position_axes)),
      column_of_term_(device, columns_of_terms(problem().probes)),
      queued_records_(device, problem().probes.terms.size() * most_queued_records),
      projection_kernels_(device.load(SourceBuilder().build("propagators/gpu/projections.cu"))),
      marginal_(device, marginal_cells(problem().grid)),
      projection_(device, projection_cells(problem().grid)) {
  view_.cells = cells_.data();
  std::ranges::transform(problem().grid.extents().values, view_.grid.points,
                         [](Index points) { return static_cast<int>(points); });
  std::ranges::transform(variable_tables(problem().grid), view_.grid.tables,
                         [&](const std::vector<double>& table) {
                           return variable_tables_.emplace_back(device, table).data();
                         });
}

gpu::Launch GpuPropagator::block_for_each_plane() const {
  return {.blocks = problem().grid.cells(position_axes), .threads = kernels::block_size};
}

void GpuPropagator::record_sums(double time) {
  probe_kernels_->launch(
      "sum_integrands", block_for_each_plane(),
      kernels::SumIntegrandsArguments{.state = view_, .time = time, .plane_sums = plane_sums()});
  record_plane_sums(time);
}

void GpuPropagator::record_plane_sums(double time) {
  if (queued_count_ == most_queued_records) download_records();
  const std::size_t terms = problem().probes.terms.size();
  probe_kernels_->launch(
      "weigh_terms", {.blocks = static_cast<Index>(terms), .threads = kernels::weighing_block_size},
      kernels::WeighTermsArguments{.grid = view_.grid,
                                   .time = time,
                                   .plane_sums = plane_sums(),
                                   .column_of_term = column_of_term_.data(),
                                   .term_sums = queued_records_.data() + queued_count_ * terms});
  ++queued_count_;
}

void GpuPropagator::download_records() {
  const std::size_t size = std::exchange(queued_count_, 0) * problem().probes.terms.size();
  const std::vector<double> records = gpu::download(device_, queued_records_.data(), size);
  downloaded_records_.insert(downloaded_records_.end(), records.begin(), records.end());
}

std::vector<double> GpuPropagator::take_records() {
  download_records();
  return std::exchange(downloaded_records_, {});
}

void GpuPropagator::fill_state(const Expression& w) {
  SourceBuilder source;
  source.function("initial_value", w);
  const auto module = device_.load(source.build("propagators/gpu/fill.cu"));
  module->launch("fill", block_for_each_plane(), kernels::FillArguments{view_});
  device_.synchronize();  // Before the module goes.
}

void GpuPropagator::write_cells(Index first_cell, std::span<const Real> values) {
  device_.upload(cells_.data() + first_cell, values.data(), values.size_bytes());
}

void GpuPropagator::read_cells(Index first_cell, std::span<Real> values) {
  device_.download(values.data(), cells_.data() + first_cell, values.size_bytes());
}

std::vector<double> GpuPropagator::sum_planes() {
  projection_kernels_->launch("sum_planes", block_for_each_plane(),
                              kernels::SumPlanesArguments{view_, projection_.data()});
  return gpu::download(device_, projection_.data(), 2 * problem().grid.cells(position_axes));
}

void GpuPropagator::form_marginal(const AxisSum& shape) {
  projection_kernels_->launch(
      "form_marginal", thread_for_each(shape.outer * shape.inner),
      kernels::SumAxisArguments<Real>{cells_.data(), shape.outer, shape.length, shape.inner,
                                      marginal_.data()});
}

std::vector<double> GpuPropagator::sum_marginal(const AxisSum& shape) {
  projection_kernels_->launch(
      "sum_marginal", thread_for_each(shape.outer * shape.inner),
      kernels::SumAxisArguments<double>{marginal_.data(), shape.outer, shape.length, shape.inner,
                                        projection_.data()});
  return gpu::download(device_, projection_.data(), shape.outer * shape.inner);
}

}  // namespace wigner
