#include "propagators/fused/fused_propagator.hpp"

#include "propagators/fused/arguments.hpp"
#include "propagators/fused/plan.hpp"
#include "propagators/gpu/gpu_propagator.hpp"

namespace wigner {
namespace {

class LoadedPass {
 public:
  LoadedPass(const FusedPass& pass, gpu::Device& device)
      : kind_(pass.kind),
        module_(device.load(pass.source)),
        launch_(pass.launch),
        table_(device, pass.table_size),
        table_size_(pass.table_size),
        table_depends_on_time_(pass.table_depends_on_time) {}

  [[nodiscard]] FusedPass::Kind kind() const { return kind_; }

  /// The pass's table, worked out for this time unless it already holds.
  const kernels::Complex* table(const kernels::GridView& grid, double time) {
    if (!tabulated_ || table_depends_on_time_) {
      module_->launch("tabulate", thread_for_each(table_size_),
                      kernels::TabulateArguments{grid, time, table_.data()});
      tabulated_ = true;
    }
    return table_.data();
  }

  template <class Arguments>
  void run(const std::string& kernel, const Arguments& arguments) {
    module_->launch(kernel, launch_, arguments);
  }

 private:
  FusedPass::Kind kind_;
  std::unique_ptr<gpu::Module> module_;
  gpu::Launch launch_;
  gpu::Buffer<kernels::Complex> table_;
  Index table_size_;
  bool table_depends_on_time_;
  bool tabulated_ = false;
};

FusedPlan required_plan(const Problem& problem, const gpu::DeviceInfo& device) {
  auto plan = plan_fused(problem, device);
  if (const auto* const refusal = std::get_if<Refusal>(&plan)) {
    throw KeyError("compute.propagator", refusal->reason + "; write \"cufft\"");
  }
  return std::get<FusedPlan>(std::move(plan));
}

class FusedPropagator final : public GpuPropagator {
 public:
  FusedPropagator(Problem given, GpuState& state)
      : GpuPropagator(std::move(given), state),
        plan_(required_plan(problem(), state.device().info())),
        kick_(plan_.kick, state.device()) {
    for (const std::vector<FusedPass>& passes : plan_.inner) {
      std::vector<LoadedPass>& loaded = inner_.emplace_back();
      for (const FusedPass& pass : passes) loaded.emplace_back(pass, state.device());
    }
  }

 private:
  void kick(double time, Kick parts) override {
    if (parts.record && !plan_.records_in_kick) {
      kick_around_record(time, parts);
      return;
    }
    kick_.run("kick",
              kernels::KickArguments{
                  .state = view(),
                  .time = time,
                  .close = parts.close,
                  .record = parts.record,
                  .open = parts.open,
                  .integrand_spectra = parts.record ? kick_.table(view().grid, time) : nullptr,
                  .plane_sums = plane_sums()});
    if (parts.record) record_plane_sums(time);
  }

  void multiply(std::size_t stage, double time) override {
    for (LoadedPass& pass : inner_[stage]) {
      if (pass.kind() == FusedPass::Kind::lines) {
        pass.run("change_lines",
                 kernels::LineArguments{view().cells, pass.table(view().grid, time)});
      } else {
        pass.run("kick", kernels::KickArguments{.state = view(), .time = time, .close = true});
      }
    }
  }

  FusedPlan plan_;
  LoadedPass kick_;
  std::vector<std::vector<LoadedPass>> inner_;
};

}  // namespace

Backend fused_backend(gpu::Device& device) { return gpu_backend<FusedPropagator>(device); }

double fused_bytes(const Problem& problem) { return GpuPropagator::bytes(problem); }

}  // namespace wigner
