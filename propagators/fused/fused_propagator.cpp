#include <algorithm>
#include <deque>

#include "propagators/backends.hpp"
#include "propagators/fused/arguments.hpp"
#include "propagators/gpu/gpu_propagator.hpp"

namespace wigner {
namespace {

class LoadedPass {
 public:
  LoadedPass(const fused::Pass& pass, gpu::Device& device)
      : kernel_(pass.kernel),
        module_(device.load(pass.source)),
        launch_(pass.launch),
        factors_{"tabulate_factors", pass.factors, device.allocate(pass.factors.bytes)},
        spectra_{"tabulate_spectra", pass.spectra, device.allocate(pass.spectra.bytes)} {}

  /// Adds its own tables to the arguments.
  void run(kernels::PassArguments arguments) {
    arguments.factors = factors_.memory.get();
    arguments.spectra = static_cast<kernels::PreciseComplex*>(spectra_.memory.get());
    update(factors_, arguments);
    if (arguments.record) update(spectra_, arguments);
    module_->launch(kernel_, launch_, arguments);
  }

 private:
  struct LoadedTable {
    std::string kernel;
    fused::Table shape;
    gpu::Memory memory;
    bool holds = false;
  };

  void update(LoadedTable& table, const kernels::PassArguments& arguments) {
    if (table.shape.bytes == 0 || table.holds) return;
    module_->launch(table.kernel, table.shape.launch, arguments);
    table.holds = !table.shape.depends_on_time;
  }

  std::string kernel_;
  std::shared_ptr<gpu::Module> module_;
  gpu::Launch launch_;
  LoadedTable factors_;
  LoadedTable spectra_;
};

std::vector<LoadedPass> load(const fused::Passes& passes, gpu::Device& device) {
  std::vector<LoadedPass> loaded;
  loaded.reserve(passes.size());
  for (const fused::Pass& pass : passes) loaded.emplace_back(pass, device);
  return loaded;
}

void for_each_pass(const FusedPlan& plan, auto visit) {
  std::ranges::for_each(plan.kick, visit);
  for (const fused::Passes& passes : plan.body) std::ranges::for_each(passes, visit);
}

FusedPlan plan_and_start_compiling(const Problem& problem, gpu::Device& device) {
  auto plan = plan_fused(problem, device.info());
  if (const auto* const refusal = std::get_if<Refusal>(&plan)) {
    throw KeyError("compute.propagator", refusal->reason + "; write \"cufft\"");
  }
  for_each_pass(std::get<FusedPlan>(plan),
                [&](const fused::Pass& pass) { device.compile_ahead(pass.source); });
  return std::get<FusedPlan>(std::move(plan));
}

class FusedPropagator final : public GpuPropagator {
 public:
  FusedPropagator(const Problem& given, GpuState& state)
      : FusedPropagator(given, state, plan_and_start_compiling(given, state.device())) {}

 private:
  FusedPropagator(const Problem& given, GpuState& state, const FusedPlan& plan)
      : GpuPropagator(given, state),
        records_in_kick_(plan.records_in_kick),
        kick_(load(plan.kick, state.device())) {
    for (std::size_t i = 0; i < plan.body.size(); ++i) {
      if (const auto* const stage = std::get_if<Rescale>(&given.scheme.body[i]))
        add_rescaling(*stage);
      auto& passes = passes_.emplace_back(load(plan.body[i], state.device()));
      add_pass([this, &passes](double time) { run(passes, time, {.close = true}); });
    }
  }

  void kick(double time, Kick parts) override {
    if (parts.record && !records_in_kick_) {
      kick_around_record(time, parts);
      return;
    }
    run(kick_, time, parts);
    if (parts.record) record_plane_sums(time);
  }

  void run(std::vector<LoadedPass>& passes, double time, Kick parts) {
    for (LoadedPass& pass : passes) {
      pass.run({.state = view(),
                .time = time,
                .close = parts.close,
                .record = parts.record,
                .open = parts.open,
                .record_is_full = is_full_record(step()),
                .factors = nullptr,
                .spectra = nullptr,
                .plane_sums = plane_sums()});
    }
  }

  bool records_in_kick_;
  std::vector<LoadedPass> kick_;
  std::deque<std::vector<LoadedPass>> passes_;
};

}  // namespace

Backend fused_backend(gpu::Device& device) {
  Backend backend = gpu_backend<FusedPropagator>(device);
  backend.expect = [&device](const Problem& problem) { plan_and_start_compiling(problem, device); };
  return backend;
}

double fused_bytes(const Problem& problem, const FusedPlan& plan) {
  std::size_t tables = 0;
  for_each_pass(
      plan, [&](const fused::Pass& pass) { tables += pass.factors.bytes + pass.spectra.bytes; });
  return GpuPropagator::bytes(problem) + static_cast<double>(tables);
}

}  // namespace wigner
