#include <algorithm>
#include <deque>

#include "propagators/backends.hpp"
#include "propagators/fused/arguments.hpp"
#include "propagators/fused/step_propagator.hpp"
#include "propagators/gpu/gpu_propagator.hpp"

namespace wigner {
namespace {

class LoadedPass {
 public:
  /// Phases that change are worked out before each pass, so all share `changing_phases`.
  LoadedPass(const fused::Pass& pass, gpu::Device& device, void* changing_phases)
      : kernel_(pass.kernel),
        module_(device.load(pass.source)),
        launch_(pass.launch),
        factors_{"tabulate_factors", pass.factors, device.allocate(pass.factors.bytes)},
        spectra_{"tabulate_spectra", pass.spectra, device.allocate(pass.spectra.bytes)},
        rescalings_{"tabulate_rescalings", pass.rescalings, device.allocate(pass.rescalings.bytes)},
        phases_{"tabulate_phases", pass.phases,
                device.allocate(pass.phases.depends_on_time ? 0 : pass.phases.bytes)},
        phase_values_(pass.phases.depends_on_time ? changing_phases : phases_.memory.get()) {}

  /// Adds its own tables to the arguments.
  void run(kernels::PassArguments arguments) {
    arguments.factors = factors_.memory.get();
    arguments.spectra = static_cast<kernels::PreciseComplex*>(spectra_.memory.get());
    arguments.rescalings = static_cast<kernels::PreciseComplex*>(rescalings_.memory.get());
    arguments.phases = static_cast<double*>(phase_values_);
    update(factors_, arguments);
    if (arguments.close || arguments.open) update(phases_, arguments);
    update(rescalings_, arguments);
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
  LoadedTable rescalings_;
  LoadedTable phases_;
  void* phase_values_;
};

void for_each_pass(const FusedPlan& plan, auto visit) {
  std::ranges::for_each(plan.kick, visit);
  std::ranges::for_each(plan.after_opening, visit);
  for (const auto& part : plan.body) {
    if (const auto* const pass = std::get_if<fused::Pass>(&part)) visit(*pass);
  }
}

std::size_t parts_of_densities(const FusedPlan& plan, const Grid& grid) {
  Index most = 0;
  for_each_pass(plan, [&](const fused::Pass& pass) { most = std::max(most, pass.density_parts); });
  return most * grid.cells(position_axes);
}

FusedPlan plan_and_start_compiling(const Problem& problem, gpu::Device& device) {
  auto plan = plan_fused(problem, device.info());
  if (const auto* const refusal = std::get_if<Refusal>(&plan)) {
    throw KeyError("compute.propagator", refusal->reason + "; write \"cufft\"");
  }
  auto& made = std::get<FusedPlan>(plan);
  for_each_pass(made, [&](const fused::Pass& pass) { device.compile_ahead(pass.source); });
  if (made.steps) device.compile_ahead(made.steps->source);
  return std::move(made);
}

class FusedPropagator final : public GpuPropagator {
 public:
  FusedPropagator(const Problem& given, GpuState& state, const FusedPlan& plan)
      : GpuPropagator(given, state),
        records_in_kick_(plan.records_in_kick),
        phases_(state.scratch(fused_scratch_bytes(plan))),
        densities_(state.device(), parts_of_densities(plan, given.grid)) {
    for (const fused::Pass& pass : plan.kick)
      kick_.emplace_back(pass, state.device(), phases_.get());
    const auto add = [&](const fused::Pass& planned) {
      LoadedPass& pass = body_.emplace_back(planned, state.device(), phases_.get());
      add_field_update(planned.field_delay);
      add_pass([this, &pass, &state, parts = planned.density_parts](double time) {
        run(pass, time, {.close = true});
        if (parts > 0) state.density_in_parts = {densities_.data(), parts};
      });
    };
    std::ranges::for_each(plan.after_opening, add);
    end_opening_passes();
    for (const auto& part : plan.body) {
      const auto* const stage = std::get_if<Rescale>(&part);
      stage != nullptr ? add_rescaling(*stage) : add(std::get<fused::Pass>(part));
    }
  }

 private:
  void kick(double time, Kick parts) override {
    if (parts.record && !records_in_kick_) {
      kick_around_record(time, parts);
      return;
    }
    for (LoadedPass& pass : kick_) run(pass, time, parts);
    if (parts.record) record_plane_sums(time);
  }

  void run(LoadedPass& pass, double time, Kick parts) {
    pass.run({.state = view(),
              .time = time,
              .close = parts.close,
              .record = parts.record,
              .open = parts.open,
              .record_is_full = is_full_record(step()),
              .weights_follow = parts.record && problem().scheme.field.has_value(),
              .factors = nullptr,
              .spectra = nullptr,
              .rescalings = nullptr,
              .phases = nullptr,
              .densities = densities_.data(),
              .plane_sums = plane_sums()});
  }

  bool records_in_kick_;
  std::shared_ptr<void> phases_;
  gpu::Buffer<double> densities_;
  std::deque<LoadedPass> kick_;
  std::deque<LoadedPass> body_;
};

std::unique_ptr<Propagator> compile(const Problem& problem, GpuState& state) {
  const FusedPlan plan = plan_and_start_compiling(problem, state.device());
  if (plan.steps)
    return fused::make_step_propagator(problem, state, *plan.steps, plan.records_in_kick);
  return std::make_unique<FusedPropagator>(problem, state, plan);
}

}  // namespace

Backend fused_backend(gpu::Device& device) {
  Backend backend = gpu_backend(device, compile);
  backend.expect = [&device](const Problem& problem) { plan_and_start_compiling(problem, device); };
  return backend;
}

std::size_t fused_scratch_bytes(const FusedPlan& plan) {
  std::size_t most = 0;
  for_each_pass(plan, [&](const fused::Pass& pass) {
    if (pass.phases.depends_on_time) most = std::max(most, pass.phases.bytes);
  });
  return most;
}

double fused_bytes(const Problem& problem, const FusedPlan& plan) {
  std::size_t tables = plan.steps ? plan.steps->table_bytes : fused_scratch_bytes(plan);
  tables += parts_of_densities(plan, problem.grid) * sizeof(double);
  for_each_pass(plan, [&](const fused::Pass& pass) {
    tables += pass.factors.bytes + pass.spectra.bytes + pass.rescalings.bytes;
    if (!pass.phases.depends_on_time) tables += pass.phases.bytes;
  });
  return GpuPropagator::bytes(problem) + static_cast<double>(tables);
}

}  // namespace wigner
