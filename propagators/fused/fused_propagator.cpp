#include "propagators/fused/fused_propagator.hpp"

#include "propagators/fused/arguments.hpp"
#include "propagators/gpu/gpu_propagator.hpp"

namespace wigner {
namespace {

class LoadedPass {
 public:
  LoadedPass(const FusedPass& pass, gpu::Device& device)
      : module_(device.load(pass.source)),
        launch_(pass.launch),
        table_(device, pass.table_size),
        table_size_(pass.table_size),
        table_depends_on_time_(pass.table_depends_on_time) {}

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
  std::unique_ptr<gpu::Module> module_;
  gpu::Launch launch_;
  gpu::Buffer<kernels::Complex> table_;
  Index table_size_;
  bool table_depends_on_time_;
  bool tabulated_ = false;
};

class FusedPropagator final : public GpuPropagator {
 public:
  FusedPropagator(Problem given, const FusedPlan& plan, gpu::Device& device)
      : GpuPropagator(std::move(given), device),
        kick_(plan.kick, device),
        records_in_kick_(plan.records_in_kick) {
    for (const std::vector<FusedPass>& passes : plan.inner) {
      std::vector<LoadedPass>& loaded = inner_.emplace_back();
      for (const FusedPass& pass : passes) loaded.emplace_back(pass, device);
    }
  }

 private:
  void kick(double time, Kick parts) override {
    if (parts.record && !records_in_kick_) {
      kick_around_record(time, parts);
      return;
    }
    kick_.run("kick",
              kernels::KickArguments{
                  .state = state(),
                  .time = time,
                  .close = parts.close,
                  .record = parts.record,
                  .open = parts.open,
                  .integrand_spectra = parts.record ? kick_.table(state().grid, time) : nullptr,
                  .plane_sums = plane_sums()});
    if (parts.record) record_plane_sums(time);
  }

  void apply_inner(std::size_t stage, double time) override {
    for (LoadedPass& pass : inner_[stage]) {
      pass.run("drift", kernels::DriftArguments{state().cells, pass.table(state().grid, time)});
    }
  }

  LoadedPass kick_;
  bool records_in_kick_;
  std::vector<std::vector<LoadedPass>> inner_;
};

}  // namespace

std::unique_ptr<Propagator> make_fused_propagator(Problem problem, const FusedPlan& plan,
                                                  gpu::Device& device) {
  return std::make_unique<FusedPropagator>(std::move(problem), plan, device);
}

double fused_bytes(const Problem& problem) { return GpuPropagator::bytes(problem); }

}  // namespace wigner
