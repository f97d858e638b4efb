#include "propagators/gpu/gpu_propagator.hpp"

#include <algorithm>
#include <numeric>

#include "propagators/gpu/source_builder.hpp"

namespace wigner {
namespace {

/// Records wait on the device until they are asked for, or until there are this many.
constexpr std::size_t most_queued_records = 1024;

std::size_t plane_sums_in_a_record(const Problem& problem) {
  return problem.probes.columns() * problem.grid.cells(position_axes);
}

/// On a small grid, a launch for each record would be a good part of the step.
std::size_t records_to_weigh(const Problem& problem) {
  if (problem.scheme.field || !problem.has_a_kick) return 1;  // The weights look a field up.
  constexpr std::size_t most_plane_sums = 1 << 19;
  return std::clamp<std::size_t>(most_plane_sums / plane_sums_in_a_record(problem), 1,
                                 kernels::most_records_to_weigh);
}

/// A record that is weighed alone takes more blocks, whose sums the host adds.
Index parts_of_a_term(const Problem& problem) {
  constexpr Index most = 32;
  if (!problem.scheme.field) return 1;
  return std::min(most, ceil_div(problem.grid.cells(position_axes), kernels::block_size));
}

std::size_t sums_in_a_record(const Problem& problem) {
  return problem.probes.terms.size() * parts_of_a_term(problem);
}

gpu::KernelSource probe_source(const Problem& problem) {
  const FactoredProbes& probes = problem.probes;
  SourceBuilder source(problem.precision);
  source.integer("parts_of_a_term", parts_of_a_term(problem));
  source.integer("term_count", std::ssize(probes.terms));
  source.integer("routine_term_count", static_cast<Index>(probes.routine_terms));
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

}  // namespace

double GpuPropagator::bytes(const Problem& problem) {
  const Grid& grid = problem.grid;
  const std::size_t sums = records_to_weigh(problem) * plane_sums_in_a_record(problem) +
                           sums_in_a_record(problem) * most_queued_records;
  double bytes =
      GpuState::bytes(grid, problem.precision) + static_cast<double>(sums) * sizeof(double);
  for (const Stage& stage : problem.scheme.body) {
    if (const auto* const rescale = std::get_if<Rescale>(&stage)) {
      bytes += GpuRescaler::bytes(*rescale, grid, problem.precision);
    }
  }
  return bytes;
}

GpuPropagator::GpuPropagator(Problem given, GpuState& state)
    : Propagator(std::move(given), state),
      device_(state.device()),
      state_(state),
      probe_kernels_(problem().has_a_kick ? device_.load(probe_source(problem())) : nullptr),
      plane_sums_(device_, records_to_weigh(problem()) * plane_sums_in_a_record(problem())),
      column_of_term_(device_, columns_of_terms(problem().probes)),
      queued_records_(device_, sums_in_a_record(problem()) * most_queued_records) {}

void GpuPropagator::add_rescaling(const Rescale& stage) {
  const auto rescaler =
      std::make_shared<GpuRescaler>(stage, problem().grid, problem().precision, device_);
  add_pass([this, rescaler](double time) { rescaler->apply(view().cells, time); });
}

void GpuPropagator::record_sums(double time) {
  launch_queued();
  probe_kernels_->launch(
      "sum_integrands", block_for_each_plane(problem().grid),
      kernels::SumIntegrandsArguments{.state = view(), .time = time, .plane_sums = plane_sums()});
  record_plane_sums(time);
}

double* GpuPropagator::plane_sums() const {
  return plane_sums_.data() + unweighed_.size() * plane_sums_in_a_record(problem());
}

void GpuPropagator::record_plane_sums(double time) {
  unweighed_.push_back({time, is_full_record(step())});
  if (unweighed_.size() == records_to_weigh(problem())) weigh_records();
}

void GpuPropagator::weigh_records() {
  launch_queued();
  const std::size_t count = unweighed_.size();
  if (count == 0) return;
  if (queued_count_ + count > most_queued_records) download_records();
  const std::size_t terms = sums_in_a_record(problem());
  kernels::WeighTermsArguments arguments{
      .grid = view().grid,
      .times = {},
      .is_full = {},
      .plane_sums = plane_sums_.data(),
      .column_of_term = column_of_term_.data(),
      .term_sums = queued_records_.data() + queued_count_ * terms};
  std::ranges::transform(unweighed_, arguments.times, &Unweighed::time);
  std::ranges::transform(unweighed_, arguments.is_full, &Unweighed::is_full);
  probe_kernels_->launch("weigh_terms",
                         {.blocks = static_cast<Index>(count * terms),
                          .threads = kernels::block_size,
                          .starts_early = true},
                         arguments);
  queued_count_ += count;
  unweighed_.clear();
}

void GpuPropagator::download_records() {
  const std::size_t size = std::exchange(queued_count_, 0) * sums_in_a_record(problem());
  const std::vector<double> records = gpu::download(device_, queued_records_.data(), size);
  const Index parts = parts_of_a_term(problem());
  for (auto first = records.begin(); first != records.end(); first += parts)
    downloaded_records_.push_back(std::accumulate(first, first + parts, 0.0));
}

std::vector<double> GpuPropagator::take_records() {
  weigh_records();
  download_records();
  return std::exchange(downloaded_records_, {});
}

}  // namespace wigner
