#include "propagators/cufft/gains.hpp"

#include "propagators/cufft/arguments.hpp"
#include "propagators/gpu/gpu_state.hpp"
#include "propagators/gpu/source_builder.hpp"

namespace wigner {

gpu::Buffer<double> measure_gains(const FftLayout& layout, BatchedTransform& transforms,
                                  const TransformScratch& scratch, gpu::Device& device) {
  SourceBuilder source(Precision::float32);
  source.integer("rows", layout.size / layout.shape.back());
  source.integer("columns", layout.shape.back());
  const auto module = device.load(source.build("propagators/cufft/gains.cu"));

  // The mean of this many roundings is some 10^-9.
  constexpr Index wanted_pulses = 4096;
  const Index batch = transforms.slices_in_a_batch();
  const Index used = std::min(batch, wanted_pulses);
  const Index rounds = ceil_div(wanted_pulses, used);
  gpu::RealTransform& transform = transforms.of_a_whole_batch();
  gpu::Buffer<double> gains(device, std::vector<double>(layout.modes));
  for (Index round = 0; round < rounds; ++round) {
    kernels::GainArguments arguments{.pulses = scratch.values.get(),
                                     .spectra = scratch.spectra.get(),
                                     .layout = static_cast<int>(batch),
                                     .first_pulse = static_cast<int>(round * used),
                                     .weight = 0,
                                     .gains = gains.data()};
    module->launch("place_pulses", thread_for_each(batch * layout.size), arguments);
    const auto transform_and_add = [&](double weight) {
      transform.forward(scratch.values.get(), scratch.spectra.get(), scratch.work.get());
      arguments.layout = static_cast<int>(used);
      arguments.weight = weight / static_cast<double>(rounds * used);
      module->launch("add_gains", thread_for_each(layout.modes), arguments);
    };
    // The spectrum after a round trip, less that before it.
    transform_and_add(-1);
    transform.backward(scratch.spectra.get(), scratch.values.get(), scratch.work.get());
    transform_and_add(1 / static_cast<double>(layout.size));
  }
  device.synchronize();
  return gains;
}

}  // namespace wigner
