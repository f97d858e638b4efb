#include "propagators/fused/step_propagator.hpp"

#include "core/expression/evaluator.hpp"
#include "propagators/cpu/fftw_transform.hpp"
#include "propagators/fused/arguments.hpp"
#include "propagators/fused/pass_source.hpp"
#include "propagators/gpu/gpu_propagator.hpp"

namespace wigner::fused {
namespace {

/// As long_lines.cuh reads them.
template <class Real>
gpu::Memory upload_twiddles(const Radices& radices, Precision precision, gpu::Device& device) {
  std::vector<std::complex<Real>> twiddles;
  Index length = radices[0] * radices[1] * radices[2] * radices[3];
  for (const Index radix : std::span(radices).first(3)) {
    const Index stride = length / radix;
    for (Index entry = 0; entry < length; ++entry)
      twiddles.emplace_back(root_of_unity(entry / stride * (entry % stride), length, precision));
    length = stride;
  }
  const std::size_t bytes = twiddles.size() * sizeof(twiddles[0]);
  gpu::Memory memory = device.allocate(bytes);
  device.upload(memory.get(), twiddles.data(), bytes);
  return memory;
}

/// As line_sums.cuh reads them: each mode counts for its opposite too, and mode 0 is packed.
std::vector<kernels::PreciseComplex> spectra_of(std::span<const Expression> integrands,
                                                const Radices& radices, const Grid& grid) {
  const Index n = grid[Axis::p_x].points;
  const Index count = std::ssize(integrands);
  LineEvaluator evaluator(integrands, grid, Axis::p_x, n);
  evaluator.evaluate({}, 0);
  const cpu::FftwTransform<double> transform({&n, 1}, 1);
  const cpu::SliceBuffers<double> buffers(n, n / 2 + 1);
  const std::complex<double>* const modes = buffers.spectrum.data();
  std::vector<kernels::PreciseComplex> spectra(count * n / 2);
  for (Index i = 0; i < count; ++i) {
    std::ranges::copy(evaluator[i], buffers.values.data());
    transform.forward(buffers.values.data(), buffers.spectrum.data());
    spectra[i * n / 2] = {modes[0].real(), modes[n / 2].real()};
    for (Index visit = 1; visit < n / 2; ++visit) {
      // As `RealModes::mode` in real_modes.cuh.
      const Index items = n / radices.back() / 2;
      const Index j = visit / items;
      const Index mode =
          (visit % items == 0 && 2 * j >= radices.back() ? items : visit % items) + 2 * items * j;
      const std::complex<double> value = 2 * mode < n ? modes[mode] : std::conj(modes[n - mode]);
      spectra[i * n / 2 + visit] = {2 * value.real(), 2 * value.imag()};
    }
  }
  return spectra;
}

std::vector<double> matrices_of(std::span<const Rescale> stages, const Grid& grid) {
  const Index padded = ceil_div(grid[Axis::p_x].points, 16) * 16;
  std::vector<double> matrices;
  for (const Rescale& stage : stages)
    std::ranges::copy(matrix_in_strips(stage, grid, padded, padded), std::back_inserter(matrices));
  return matrices;
}

class StepPropagator final : public GpuPropagator {
 public:
  StepPropagator(const Problem& given, GpuState& state, const StepPlan& plan, bool records_in_kick)
      : GpuPropagator(given, state),
        plan_(plan),
        records_in_kick_(records_in_kick),
        module_(state.device().load(plan.source)),
        factors_(state.device().allocate(plan.table_bytes)) {
    gpu::Device& device = state.device();
    for (const std::size_t i : {0, 1}) {
      twiddles_[i] = (given.precision == Precision::float64
                          ? upload_twiddles<double>
                          : upload_twiddles<float>)(plan.radices[i], given.precision, device);
    }
    if (records_in_kick)
      spectra_ = {device, spectra_of(given.probes.integrands, plan.radices[1], given.grid)};
    if (plan.whole_steps && !plan.matrices.empty())
      matrices_ = {device, matrices_of(plan.matrices, given.grid)};
    queue_.tables = {view(),
                     {twiddles_[0].get(), twiddles_[1].get()},
                     factors_.get(),
                     spectra_.data(),
                     matrices_.data()};

    const auto stages = static_cast<int>(plan.stages.size());
    for (int stage = 0; stage < stages; ++stage) {
      if (!plan.stages[stage].has_table) continue;
      module_->launch("tabulate_factors", thread_for_each(plan.table_size),
                      kernels::StageArguments{queue_.tables, stage, {}});
    }
    if (plan.whole_steps) return;
    for (const Index stage : plan.body) {
      if (stage >= stages) {
        add_rescaling(plan.matrices[stage - stages]);
      } else {
        add_field_update(plan.stages[stage].field_delay);
        add_pass(
            [this, stage](double time) { launch(stage, {time, nullptr, true, false, false}); });
      }
    }
  }

 private:
  void take_step(double start, double end, Kick parts) override {
    start_ = start;
    Propagator::take_step(start, end, parts);
  }

  void kick(double time, Kick parts) override {
    if (parts.record && !records_in_kick_) {
      kick_around_record(time, parts);
      return;
    }
    const kernels::StageOrder order{time, parts.record ? plane_sums() : nullptr, parts.close,
                                    parts.open, is_full_record(step())};
    if (plan_.whole_steps) {
      if (std::cmp_equal(queue_.count, std::size(queue_.orders))) launch_queued();
      queue_.orders[queue_.count++] = {start_, order};
    } else {
      launch(0, order);
    }
    if (parts.record) record_plane_sums(time);
  }

  void launch_queued() override {
    if (queue_.count == 0 || !plan_.whole_steps) return;
    module_->launch("take_steps", *plan_.whole_steps, queue_);
    queue_.count = 0;
  }

  void launch(Index stage, const kernels::StageOrder& order) {
    const bool is_along_x = plan_.stages[stage].along == Axis::x;
    module_->launch(is_along_x ? "change_along_x" : "change_along_p",
                    plan_.passes[is_along_x ? 0 : 1],
                    kernels::StageArguments{queue_.tables, static_cast<int>(stage), order});
  }

  StepPlan plan_;
  bool records_in_kick_;
  std::shared_ptr<gpu::Module> module_;
  gpu::Memory factors_;
  std::array<gpu::Memory, 2> twiddles_;
  gpu::Buffer<kernels::PreciseComplex> spectra_;
  gpu::Buffer<double> matrices_;
  kernels::StepsArguments queue_{};
  double start_ = 0;  ///< Of the step that is being taken.
};

}  // namespace

std::unique_ptr<Propagator> make_step_propagator(const Problem& problem, GpuState& state,
                                                 const StepPlan& plan, bool records_in_kick) {
  return std::make_unique<StepPropagator>(problem, state, plan, records_in_kick);
}

}  // namespace wigner::fused
