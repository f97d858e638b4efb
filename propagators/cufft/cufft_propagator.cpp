#include "propagators/cufft/cufft_propagator.hpp"

#include <algorithm>
#include <map>

#include "propagators/cufft/arguments.hpp"
#include "propagators/gpu/gpu_propagator.hpp"
#include "propagators/gpu/source_builder.hpp"
#include "propagators/sheets.hpp"

namespace wigner {
namespace {

// Sheets are transformed a batch at a time. So the scratch memory stays a fraction of the state,
// and cuFFT sees only small contiguous arrays, on which it is several times faster than on strided.
constexpr double largest_batch_bytes = 256 << 20;
constexpr double largest_batch_in_states = 0.25;

/// cuFFT's work area is about one batch, but several for lengths with a large prime factor.
constexpr double largest_work_in_batches = 2;

double batch_bytes(const Grid& grid) {
  return std::min(largest_batch_bytes, largest_batch_in_states * grid.bytes(sizeof(Real)));
}

/// An even count keeps every batch aligned like a complex number, as cuFFT demands.
Index even_count(Index sheets) { return std::max<Index>(2, sheets / 2 * 2); }

Index sheets_in_batch(const Sheets& sheets, const Grid& grid) {
  return even_count(static_cast<Index>(batch_bytes(grid) / sizeof(Real)) / sheets.size);
}

struct Stage {
  Stage(const Multiply& stage, const Grid& grid, gpu::Device& device)
      : sheets(grid, stage.spectral), batch(sheets_in_batch(sheets, grid)) {
    SourceBuilder source;
    source.integer("first_spectral_axis", static_cast<int>(stage.spectral.first));
    source.integer("last_spectral_axis", static_cast<int>(stage.spectral.last));
    source.function("phase", stage.phase);
    source.function("damping", stage.damping);
    module = device.load(source.build("propagators/cufft/stage.cu"));

    plan(device);
    while (batch > 2 &&
           static_cast<double>(work_bytes()) > largest_work_in_batches * batch_bytes(grid)) {
      batch = even_count(batch / 2);
      plan(device);
    }
  }

  void plan(gpu::Device& device) {
    transforms.clear();
    for (const Index count : {batch, sheets.count % batch}) {
      if (count > 0) transforms[count] = device.plan_transform(sheets.shape, count);
    }
  }

  [[nodiscard]] std::size_t work_bytes() const {
    std::size_t most = 0;
    for (const auto& [count, transform] : transforms)
      most = std::max(most, transform->work_bytes());
    return most;
  }

  Sheets sheets;
  Index batch;
  std::unique_ptr<gpu::Module> module;
  std::map<Index, std::unique_ptr<gpu::RealTransform>> transforms;  ///< By the size of the batch.
};

class CufftPropagator final : public GpuPropagator {
 public:
  CufftPropagator(Problem given, gpu::Device& device) : GpuPropagator(std::move(given), device) {
    const Scheme& scheme = problem().scheme;
    for (const Multiply& stage : scheme.inner) stages_.emplace_back(stage, problem().grid, device);
    stages_.emplace_back(scheme.half_kick, problem().grid, device);

    Index cells = 0;
    Index modes = 0;
    std::size_t work_bytes = 0;
    for (const Stage& stage : stages_) {
      if (stage.sheets.inner > 1) cells = std::max(cells, stage.batch * stage.sheets.size);
      modes = std::max(modes, stage.batch * stage.sheets.modes);
      work_bytes = std::max(work_bytes, stage.work_bytes());
    }
    gathered_ = gpu::Buffer<Real>(device, cells);
    spectrum_ = gpu::Buffer<kernels::Complex>(device, modes);
    work_ = device.allocate(work_bytes);
  }

 private:
  void kick(double time, Kick parts) override {
    if (parts.record) {
      kick_around_record(time, parts);
    } else {
      apply(stages_.back(), time, parts.close && parts.open ? 2 : 1);
    }
  }

  void apply_inner(std::size_t stage, double time) override { apply(stages_[stage], time, 1); }

  void apply(Stage& stage, double time, double repeats) {
    const Sheets& sheets = stage.sheets;
    const bool strided = sheets.inner > 1;
    for (Index first = 0; first < sheets.count; first += stage.batch) {
      const kernels::Batch batch{first,
                                 static_cast<int>(std::min(stage.batch, sheets.count - first))};
      gpu::RealTransform& transform = *stage.transforms.at(batch.count);
      Real* const values = strided ? gathered_.data() : state().cells + first * sheets.size;

      if (strided) transpose("gather", stage, batch);
      transform.forward(values, spectrum_.data(), work_.get());
      stage.module->launch(
          "multiply", thread_for_each(batch.count * sheets.modes),
          kernels::MultiplyArguments{.spectrum = spectrum_.data(),
                                     .grid = state().grid,
                                     .batch = batch,
                                     .modes = static_cast<int>(sheets.modes),
                                     .time = time,
                                     .repeats = repeats,
                                     .scale = 1 / static_cast<double>(sheets.size)});
      transform.backward(spectrum_.data(), values, work_.get());
      if (strided) transpose("scatter", stage, batch);
    }
  }

  void transpose(const std::string& kernel, Stage& stage, const kernels::Batch& batch) {
    const auto tiles = [](Index count) {
      return (count + kernels::transpose_tile - 1) / kernels::transpose_tile;
    };
    stage.module->launch(
        kernel,
        {.blocks = tiles(batch.count) * tiles(stage.sheets.size), .threads = kernels::block_size},
        kernels::TransposeArguments{.state = state().cells,
                                    .contiguous = gathered_.data(),
                                    .batch = batch,
                                    .size = static_cast<int>(stage.sheets.size),
                                    .inner = stage.sheets.inner});
  }

  std::vector<Stage> stages_;  ///< The inner stages, then the half kick.
  gpu::Buffer<Real> gathered_;
  gpu::Buffer<kernels::Complex> spectrum_;
  gpu::Memory work_;
};

}  // namespace

std::unique_ptr<Propagator> make_cufft_propagator(Problem problem, gpu::Device& device) {
  return std::make_unique<CufftPropagator>(std::move(problem), device);
}

double cufft_bytes(const Problem& problem) {
  // A spectrum has n/2 + 1 complex modes for n >= 8 points, so it is at most 1.25 batches.
  constexpr double scratch_in_batches = 1 + 1.25 + largest_work_in_batches;
  const Grid& grid = problem.grid;
  const Index largest_sheet = std::max(grid.cells(position_axes), grid.cells(momentum_axes));
  const double batch =
      std::max(batch_bytes(grid), 2.0 * sizeof(Real) * static_cast<double>(largest_sheet));
  return GpuPropagator::bytes(problem) + scratch_in_batches * batch;
}

}  // namespace wigner
