// What the GPU propagators hand to NVRTC.

#include <set>

#include "propagators/fused/passes.hpp"
#include "propagators/gpu/source_builder.hpp"
#include "tests/emulator/host_device.hpp"
#include "tests/propagators/harness.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/expression_cases.hpp"

#ifdef WIGNER_HAS_CUDA
#include "propagators/device/cuda/compiler.hpp"
#endif

namespace wigner::testing {
namespace {

/// Keeps the sources that it is given, and runs nothing. Every sum that it returns is 1.
class RecordingDevice final : public gpu::Device {
 public:
  std::vector<gpu::KernelSource> sources;

  [[nodiscard]] const gpu::DeviceInfo& info() const override { return host_->info(); }
  [[nodiscard]] std::size_t free_bytes() const override { return 0; }
  gpu::Memory allocate(std::size_t /*bytes*/) override { return {}; }
  gpu::Memory allocate_on_host(std::size_t bytes) override { return host_->allocate(bytes); }
  void upload(void* /*to*/, const void* /*from*/, std::size_t /*bytes*/) override {}
  void download(void* to, const void* /*from*/, std::size_t bytes) override {
    std::fill_n(static_cast<double*>(to), bytes / sizeof(double), 1.0);
  }
  void synchronize() override {}

  std::shared_ptr<gpu::Module> load_module(const gpu::KernelSource& source) override {
    sources.push_back(source);
    return std::make_unique<IdleModule>();
  }

  std::shared_ptr<gpu::RealTransform> plan_transform(std::span<const Index> /*shape*/,
                                                     Index /*batch*/) override {
    return std::make_unique<IdleTransform>();
  }

 private:
  class IdleModule final : public gpu::Module {
    void launch_untyped(const std::string& /*kernel*/, const gpu::Launch& /*shape*/,
                        const void* /*arguments*/) override {}
  };

  class IdleTransform final : public gpu::RealTransform {
    [[nodiscard]] std::size_t work_bytes() const override { return 0; }
    void forward(void* /*values*/, void* /*spectrum*/, void* /*work*/) override {}
    void backward(void* /*spectrum*/, void* /*values*/, void* /*work*/) override {}
  };

  std::unique_ptr<gpu::Device> host_ = emulator::make_host_device();
};

/// The sources of a run on each of the two propagators.
std::vector<gpu::KernelSource> sources_for(const Overrides& overrides) {
  RecordingDevice device;
  for (const Backend& backend : {fused_backend(device), cufft_backend(device)}) {
    const auto state = build_initial_state(description_with(overrides), backend, silent_listener());
    backend.compile(problem_with(overrides), *state);
  }
  return device.sources;
}

TEST_CASE("new values of parameters, of the step and of the box compile nothing") {
  const auto generated = [](const Overrides& changes) {
    Overrides overrides = on_points({{32, 32, 32, 32}}, driven_physics());
    overrides.insert(overrides.end(), changes.begin(), changes.end());
    std::string text;
    for (const gpu::KernelSource& source : sources_for(overrides)) text += source.generated;
    return text;
  };
  const std::string change =
      GENERATE("parameters.c=0", "parameters.c=1", "parameters.c=0.8", "time.step=4e-7",
               "hamiltonian.hbar=1", "hamiltonian.mass=[1, 1]", "environment.momentum_diffusion=0",
               "environment.position_diffusion=0", "grid.x.max=5", "initial.center.x=1");
  INFO(change);
  CHECK((generated({change}) == generated({})));
}

TEST_CASE("nor do new values of the field, the bath and the window") {
  const auto generated = [](const std::string& change) {
    Overrides overrides = on_points({{32, 32, 32, 32}}, field_with_bath());
    overrides.insert(overrides.end(), {"grid.p_x.conjugate_max=5", change});
    std::string text;
    for (const gpu::KernelSource& source : sources_for(overrides)) text += source.generated;
    return text;
  };
  const std::string change = GENERATE("hamiltonian.magnetic_field=1", "environment.friction=[1, 0]",
                                      "environment.temperature=0", "grid.p_x.conjugate_max=1");
  INFO(change);
  CHECK((generated(change) == generated("time.end=1")));
}

TEST_CASE("no name from a config reaches the source") {
  const Overrides overrides{"parameters.zebra=2", "parameters.okapi=zebra*x",
                            "hamiltonian.potential=zebra*okapi", "observables.custom.tapir=okapi"};
  for (const auto& source : sources_for(on_points({{32, 32, 32, 32}}, overrides))) {
    for (const char* name : {"zebra", "okapi", "tapir"}) {
      CHECK(source.generated.find(name) == std::string::npos);
    }
  }
}

TEST_CASE("the step reaches the kernels bit for bit") {
  const auto sources = sources_for(on_points({{32, 32, 32, 32}}, {"time.end=4e-7"}));
  const auto drift =
      std::ranges::find(sources, "propagators/fused/lines.cu", &gpu::KernelSource::main_file);
  REQUIRE(drift != sources.end());
  CHECK(std::ranges::count(drift->constants, 4e-7) > 0);
}

#ifdef WIGNER_HAS_CUDA

constexpr std::string_view elf_magic = "\177ELF";

TEST_CASE("NVRTC compiles every kernel", "[.nvrtc]") {
  const ScratchDirectory scratch;
  const gpu::KernelCache cache(scratch.path());
  std::set<std::string_view> compiled;
  const auto compile_all = [&](const Overrides& overrides, const gpu::Target& target) {
    for (const gpu::KernelSource& source : sources_for(overrides)) {
      const std::string image = gpu::compile(source, target, cache);
      CHECK(image.starts_with(target.ptx ? "//" : elf_magic));
      compiled.insert(source.main_file);
    }
  };
  compile_all(on_points({{128, 18, 128, 128}}, driven_physics()), {90, false});
  compile_all(on_points({{30, 250, 256, 162}}, relativistic_physics()), {90, false});
  compile_all(on_points({{96, 48, 90, 100}}, in_single(relativistic_physics())), {90, false});
  compile_all(on_points({{16, 16, 20, 24}}, in_single(open_physics())), {75, false});
  compile_all(on_points({{32, 32, 32, 32}}, general_averages()), {75, false});
  compile_all(on_points({{32, 32, 32, 32}}, general_averages()), {90, true});
  for (const Overrides& physics : {merged_friction(), merged_field(), open_physics(), mixed_state(),
                                   lossy_modes(), in_a_mean_field(), with_tables(scratch.path())}) {
    compile_all(on_points({{32, 32, 64, 128}}, physics), {90, false});
  }

  compile_all(on_a_line(96, 150), {90, false});
  compile_all(on_a_line(96, 150, in_a_mean_field()), {90, false});
  compile_all(on_a_line(2048, 120, in_single(static_line())), {75, false});

  for (const EmbeddedFile& file : device_files()) {
    INFO(file.path);
    CHECK(compiled.contains(file.path) == std::string_view(file.path).ends_with(".cu"));
  }
}

TEST_CASE("NVRTC compiles every operation, and more constants than constant memory holds",
          "[.nvrtc]") {
  Expression sum = 0;
  for (const auto& [text, value] : expression_cases()) sum = sum + expression_of(text);
  std::vector<Expression> parameters(8200);
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    parameters[i] = Expression::parameter(std::to_string(i), 1);
  }
  SourceBuilder source(Precision::float64);
  source.all_of("many_constants", parameters);
  source.function("initial_value", sum);
  const gpu::KernelSource fill = source.build("propagators/gpu/fill.cu");
  CHECK(gpu::compile(fill, {90, false}, gpu::KernelCache("")).starts_with(elf_magic));
}

TEST_CASE("the cache tells targets apart, and ignores the constants", "[.nvrtc]") {
  const ScratchDirectory scratch;
  const auto entries_after = [&](double value, const gpu::Target& target) {
    SourceBuilder source(Precision::float64);
    source.function("initial_value", Expression::parameter("a", value));
    gpu::compile(source.build("propagators/gpu/fill.cu"), target, gpu::KernelCache(scratch.path()));
    return std::distance(std::filesystem::directory_iterator(scratch.path()), {});
  };
  CHECK(entries_after(1, {90, false}) == 1);
  CHECK(entries_after(2, {90, false}) == 1);
  CHECK(entries_after(2, {80, false}) == 2);
  CHECK(entries_after(2, {80, true}) == 3);
}

#endif

}  // namespace
}  // namespace wigner::testing
