#include "propagators/device/cuda/compiler.hpp"
#include "propagators/device/cuda/cuda.hpp"
#include "propagators/gpu/arguments.hpp"
#include "propagators/gpu/source_builder.hpp"
#include "tests/support/catch.hpp"

namespace wigner::testing {
namespace {

TEST_CASE("the driver gives the size of a cluster, and one of that size runs", "[.gpu]") {
  const auto device = std::get<std::unique_ptr<gpu::Device>>(gpu::open_device(0));
  const gpu::DeviceInfo& card = device->info();
  constexpr int multiprocessors_of_a_whole_card = 100;
  if (card.multiprocessors >= multiprocessors_of_a_whole_card) {
    CHECK(card.most_blocks_in_a_cluster ==
          gpu::survey_devices().devices.front().most_blocks_in_a_cluster);
  }
  constexpr std::array files{
      EmbeddedFile{"count.cu", "extern \"C\" __global__ void count(int* n) { atomicAdd(n, 1); }"}};
  const gpu::Buffer<int> threads(*device, std::vector{0});
  device->load({.main_file = "count.cu", .files = files, .generated = "", .constants = {}})
      ->launch("count",
               {.blocks = card.most_blocks_in_a_cluster,
                .threads = 1024,
                .shared_bytes = card.shared_bytes_per_block,
                .blocks_in_a_cluster = card.most_blocks_in_a_cluster},
               threads.data());
  CHECK(gpu::download(*device, threads.data(), 1).front() == 1024 * card.most_blocks_in_a_cluster);
}

TEST_CASE("PTX for an older architecture runs, with few constants or with many", "[.gpu]") {
  const auto device = std::get<std::unique_ptr<gpu::Device>>(gpu::open_device(0));
  SourceBuilder builder(Precision::float64);
  std::vector<Expression> parameters(GENERATE(1, 8200));
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    parameters[i] = Expression::parameter(std::to_string(i), 1);
  }
  builder.all_of("unused", parameters);
  builder.function("initial_value", Expression::parameter("last", 0.3));
  const gpu::KernelSource source = builder.build("propagators/gpu/fill.cu");
  const gpu::Target target{.architecture = gpu::nvrtc_architectures().front(), .ptx = true};
  const auto module = gpu::load_module(gpu::compile(source, target, gpu::KernelCache("")), target,
                                       cudaStreamLegacy);
  module->set_constants(source.constants);

  const gpu::Buffer<double> cell(*device, 1);
  const gpu::Buffer<double> table(*device, std::vector{0.0});
  const gpu::Buffer<double> size(*device, 1);
  kernels::FillArguments arguments{.state = {}, .factor = 1, .sizes = size.data()};
  arguments.state.cells = cell.data();
  std::ranges::fill(arguments.state.grid.points, 1);
  std::ranges::fill(arguments.state.grid.tables, table.data());
  module->launch("fill", {.blocks = 1, .threads = kernels::block_size}, arguments);
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  CHECK(gpu::download(*device, cell.data(), 1).front() == 0.3);
}

}  // namespace
}  // namespace wigner::testing
