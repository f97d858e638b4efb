#include <deque>

#include "propagators/backends.hpp"
#include "propagators/cufft/arguments.hpp"
#include "propagators/gpu/batched_transform.hpp"
#include "propagators/gpu/gpu_propagator.hpp"
#include "propagators/gpu/source_builder.hpp"

namespace wigner {
namespace {

// Slices are transformed a batch at a time. So the scratch memory stays a fraction of the state,
// and cuFFT sees only small contiguous arrays, on which it is several times faster than on strided.
// The transforms are in double. In single, cuFFT's rounded roots of unity would err alike at every
// step, and heat the state.
constexpr double largest_batch_bytes = 256 << 20;
constexpr double largest_batch_in_states = 0.25;

double batch_bytes(const Problem& problem) {
  return std::min(largest_batch_bytes, largest_batch_in_states * problem.state_bytes());
}

/// A Multiply, ready to run.
struct LoadedStage {
  LoadedStage(const Multiply& stage, const Problem& problem, gpu::Device& device)
      : layout(problem.grid, stage.spectral),
        transforms(layout, batch_bytes(problem), device),
        is_in_place(layout.inner == 1 && problem.precision == Precision::float64) {
    SourceBuilder source(problem.precision);
    source.spectral_axes(stage.spectral);
    source.function("phase", stage.phase);
    source.function("damping", stage.damping);
    module = device.load(source.build("propagators/cufft/stage.cu"));
  }

  FftLayout layout;
  BatchedTransform transforms;
  bool is_in_place;
  std::shared_ptr<gpu::Module> module;
};

class CufftPropagator final : public GpuPropagator {
 public:
  CufftPropagator(Problem given, GpuState& state) : GpuPropagator(std::move(given), state) {
    gpu::Device& device = state.device();
    Index cells = 0;
    Index modes = 0;
    std::size_t work_bytes = 0;
    const auto make_room_for = [&](const LoadedStage& stage) {
      const Index batch = stage.transforms.slices_in_a_batch();
      if (!stage.is_in_place) cells = std::max(cells, batch * stage.layout.size);
      modes = std::max(modes, batch * stage.layout.modes);
      work_bytes = std::max(work_bytes, stage.transforms.work_bytes());
    };
    if (problem().has_a_kick)
      make_room_for(stages_.emplace_back(problem().scheme.half_kick, problem(), device));
    const auto add = [&](const Multiply& stage) {
      LoadedStage& loaded = stages_.emplace_back(stage, problem(), device);
      make_room_for(loaded);
      add_field_update(stage.field_delay);
      add_pass([this, &loaded](double time) { apply(loaded, time, 1); });
    };
    if (const std::optional<Multiply>& first = problem().scheme.after_opening) add(*first);
    end_opening_passes();
    for (const Stage& stage : problem().scheme.body) {
      const auto* const rescale = std::get_if<Rescale>(&stage);
      rescale != nullptr ? add_rescaling(*rescale) : add(std::get<Multiply>(stage));
    }
    values_ = {device, static_cast<std::size_t>(cells)};
    spectra_ = {device, static_cast<std::size_t>(modes)};
    work_ = device.allocate(work_bytes);
  }

 private:
  void kick(double time, Kick parts) override {
    if (parts.record) {
      kick_around_record(time, parts);
    } else {
      apply(stages_.front(), time, parts.close && parts.open ? 2 : 1);
    }
  }

  void apply(LoadedStage& stage, double time, double repeats) {
    const FftLayout& layout = stage.layout;
    stage.transforms.for_each_batch([&](kernels::Batch batch, gpu::RealTransform& transform) {
      double* const values = stage.is_in_place
                                 ? static_cast<double*>(view().cells) + batch.first * layout.size
                                 : values_.data();
      if (!stage.is_in_place) transpose("gather", stage, batch);
      transform.forward(values, spectra_.data(), work_.get());
      stage.module->launch(
          "multiply", thread_for_each(batch.count * layout.modes),
          kernels::MultiplyArguments{
              .spectra = {spectra_.data(), view().grid, batch, static_cast<int>(layout.modes)},
              .time = time,
              .repeats = repeats,
              .scale = 1 / static_cast<double>(layout.size)});
      transform.backward(spectra_.data(), values, work_.get());
      if (!stage.is_in_place) transpose("scatter", stage, batch);
    });
  }

  void transpose(const std::string& kernel, LoadedStage& stage, const kernels::Batch& batch) {
    const auto tiles = [](Index count) { return ceil_div(count, kernels::transpose_tile); };
    stage.module->launch(
        kernel,
        {.blocks = tiles(batch.count) * tiles(stage.layout.size), .threads = kernels::block_size},
        kernels::TransposeArguments{.state = view().cells,
                                    .contiguous = values_.data(),
                                    .batch = batch,
                                    .size = static_cast<int>(stage.layout.size),
                                    .inner = stage.layout.inner});
  }

  std::deque<LoadedStage> stages_;  ///< The half kick comes first.
  gpu::Buffer<double> values_;
  gpu::Buffer<kernels::PreciseComplex> spectra_;
  gpu::Memory work_;
};

}  // namespace

Backend cufft_backend(gpu::Device& device) {
  return gpu_backend(device, [](const Problem& problem, GpuState& state) {
    return std::make_unique<CufftPropagator>(problem, state);
  });
}

double cufft_bytes(const Problem& problem) {
  // A spectrum has n/2 + 1 complex modes for n >= 8 points, so it is at most 1.25 batches.
  constexpr double scratch_in_batches = 1 + 1.25 + largest_work_in_batches;
  const Grid& grid = problem.grid;
  const Index largest_slice = std::max(grid.cells(position_axes), grid.cells(momentum_axes));
  const double batch =
      std::max(batch_bytes(problem), static_cast<double>(2 * largest_slice * sizeof(double)));
  return GpuPropagator::bytes(problem) + scratch_in_batches * batch;
}

}  // namespace wigner
