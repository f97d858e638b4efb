#include <deque>

#include "propagators/backends.hpp"
#include "propagators/cufft/arguments.hpp"
#include "propagators/cufft/gains.hpp"
#include "propagators/gpu/gpu_propagator.hpp"
#include "propagators/gpu/source_builder.hpp"

namespace wigner {
namespace {

// Slices are transformed a batch at a time. So the scratch memory stays a fraction of the state,
// and cuFFT sees only small contiguous arrays, on which it is several times faster than on strided.
constexpr double largest_batch_bytes = 256 << 20;
constexpr double largest_batch_in_states = 0.25;

double batch_bytes(const Problem& problem) {
  return std::min(largest_batch_bytes, largest_batch_in_states * problem.state_bytes());
}

/// A Multiply, ready to run.
struct LoadedStage {
  LoadedStage(const Multiply& stage, const Problem& problem, gpu::Device& device)
      : layout(problem.grid, stage.spectral),
        transforms(layout, batch_bytes(problem), problem.precision, device) {
    SourceBuilder source(problem.precision);
    source.spectral_axes(stage.spectral);
    source.function("phase", stage.phase);
    source.function("damping", stage.damping);
    module = device.load(source.build("propagators/cufft/stage.cu"));
  }

  FftLayout layout;
  BatchedTransform transforms;
  std::shared_ptr<gpu::Module> module;
  gpu::Buffer<double> gains;  ///< Only in single precision.
};

class CufftPropagator final : public GpuPropagator {
 public:
  CufftPropagator(Problem given, GpuState& state)
      : GpuPropagator(std::move(given), state),
        half_kick_(problem().scheme.half_kick, problem(), state.device()) {
    gpu::Device& device = state.device();
    const bool is_single = problem().precision == Precision::float32;
    Index cells = 0;
    Index modes = 0;
    std::size_t work_bytes = 0;
    const auto make_room_for = [&](const LoadedStage& stage) {
      const Index batch = stage.transforms.slices_in_a_batch();
      if (stage.layout.inner > 1 || is_single) cells = std::max(cells, batch * stage.layout.size);
      modes = std::max(modes, batch * stage.layout.modes);
      work_bytes = std::max(work_bytes, stage.transforms.work_bytes());
    };
    make_room_for(half_kick_);
    for (const Stage& stage : problem().scheme.body) {
      if (const auto* const rescale = std::get_if<Rescale>(&stage)) {
        add_rescaling(*rescale);
        continue;
      }
      LoadedStage& loaded = stages_.emplace_back(std::get<Multiply>(stage), problem(), device);
      make_room_for(loaded);
      add_pass([this, &loaded](double time) { apply(loaded, time, 1); });
    }
    scratch_ = {.values = device.allocate(cells * real_bytes(problem().precision)),
                .spectra = device.allocate(modes * complex_bytes(problem().precision)),
                .work = device.allocate(work_bytes)};
    if (!is_single) return;
    const auto calibrate = [&](LoadedStage& stage) {
      stage.gains = measure_gains(stage.layout, stage.transforms, scratch_, device);
    };
    calibrate(half_kick_);
    std::ranges::for_each(stages_, calibrate);
  }

 private:
  void kick(double time, Kick parts) override {
    if (parts.record) {
      kick_around_record(time, parts);
    } else {
      apply(half_kick_, time, parts.close && parts.open ? 2 : 1);
    }
  }

  void apply(LoadedStage& stage, double time, double repeats) {
    const FftLayout& layout = stage.layout;
    const bool strided = layout.inner > 1;
    stage.transforms.for_each_batch([&](kernels::Batch batch, gpu::RealTransform& transform) {
      const std::size_t offset = batch.first * layout.size * real_bytes(problem().precision);
      void* const values =
          strided ? scratch_.values.get() : static_cast<std::byte*>(view().cells) + offset;
      if (strided) transpose("gather", stage, batch);
      transform.forward(values, scratch_.spectra.get(), scratch_.work.get());
      stage.module->launch(
          "multiply", thread_for_each(batch.count * layout.modes),
          kernels::MultiplyArguments{.spectra = {scratch_.spectra.get(), view().grid, batch,
                                                 static_cast<int>(layout.modes)},
                                     .time = time,
                                     .repeats = repeats,
                                     .scale = 1 / static_cast<double>(layout.size),
                                     .gains = stage.gains.data()});
      transform.backward(scratch_.spectra.get(), values, scratch_.work.get());
      if (strided) transpose("scatter", stage, batch);
    });
  }

  void transpose(const std::string& kernel, LoadedStage& stage, const kernels::Batch& batch) {
    const auto tiles = [](Index count) { return ceil_div(count, kernels::transpose_tile); };
    stage.module->launch(
        kernel,
        {.blocks = tiles(batch.count) * tiles(stage.layout.size), .threads = kernels::block_size},
        kernels::TransposeArguments{.state = view().cells,
                                    .contiguous = scratch_.values.get(),
                                    .batch = batch,
                                    .size = static_cast<int>(stage.layout.size),
                                    .inner = stage.layout.inner});
  }

  LoadedStage half_kick_;
  std::deque<LoadedStage> stages_;
  TransformScratch scratch_;
};

}  // namespace

Backend cufft_backend(gpu::Device& device) { return gpu_backend<CufftPropagator>(device); }

double cufft_bytes(const Problem& problem) {
  // A spectrum has n/2 + 1 complex modes for n >= 8 points, so it is at most 1.25 batches.
  constexpr double scratch_in_batches = 1 + 1.25 + largest_work_in_batches;
  const Grid& grid = problem.grid;
  const Index largest_slice = std::max(grid.cells(position_axes), grid.cells(momentum_axes));
  const double batch = std::max(
      batch_bytes(problem), static_cast<double>(2 * largest_slice * real_bytes(problem.precision)));
  return GpuPropagator::bytes(problem) + scratch_in_batches * batch;
}

}  // namespace wigner
