#include "outputs/run_output.hpp"

#include <fmt/ranges.h>

#include "observables/frames.hpp"
#include "support/host.hpp"

namespace wigner {

Provenance provenance_of(const config::Config& config, const Setup& setup, std::string inputs) {
  const Description& run = setup.description;
  std::map<std::string, double> numbers = config.parameters;
  for (const auto& [index, q, p] : run.grid.freedoms())
    numbers["mass_" + label_of(q)] = run.hamiltonian.mass[index];
  return {.program_version = program_version(),
          .config = config.document.resolved_text(),
          .inputs = std::move(inputs),
          .hbar = run.hamiltonian.hbar,
          .propagator = std::string(name_of(setup.choice.kind)),
          .precision = std::string(name_of(run.compute.precision)),
          .device = setup.hardware.name_for(setup.choice),
          .numbers = numbers};
}

std::string long_name_of_error(const std::string& series) {
  return series == "projections" ? "estimated error of the projections, as a share of their peak"
                                 : "estimated error of " + series;
}

RunOutput::RunOutput(const RunDirectory& directory, const config::Config& config,
                     Provenance provenance, Simulation& simulation, Counts kept)
    : directory_(directory),
      config_(config),
      provenance_(std::move(provenance)),
      simulation_(simulation),
      snapshots_(kept.snapshots),
      is_resumed_(kept.series > 0),
      writer_([&directory] { directory.require_lock(); }),
      series_(writer_, directory.observables(), provenance_, config.description.grid,
              simulation.setup().series.quantities(), kept.series),
      frames_(writer_, directory.projections(), provenance_, config.description.grid,
              frame_quantities(config.description), kept.frames),
      states_(writer_, provenance_, config.description.grid,
              simulation.setup().choice.spare_host_bytes / 2) {
  if (is_resumed_) wait_for_disk();  // Damaged rows must show before anything is published.
}

std::vector<std::string> RunOutput::warnings() const {
  std::vector<std::string> lines = config_.warnings;
  std::ranges::transform(simulation_.progress().health.findings, std::back_inserter(lines),
                         describe);
  return lines;
}

/// Once any write has failed, so has the run.
GrowingFile::AddAttributes RunOutput::with_status(const char* status,
                                                  const std::string& error) const {
  return [=, this, lines = warnings(), speed = simulation_.speed()](Hdf5File& file) {
    file.set_label("status", writer_.has_failed() ? "failed" : status);
    file.set_text("warnings", fmt::format("{}", fmt::join(lines, "\n")));
    if (!error.empty()) file.set_text("error", error);
    if (const auto tolerance = config_.description.accuracy.tolerance)
      file.set_real("tolerance", *tolerance);
    file.set_real("seconds_per_step", speed.seconds_per_step());
  };
}

void RunOutput::on_start(const Simulation& /*simulation*/) {
  if (!is_resumed_) return;
  series_.publish_copy(with_status("running"));  // The stored status no longer holds.
  frames_.publish_copy();
}

void RunOutput::on_rows(const Records& rows) {
  series_.append(rows);
  writer_.rethrow_error();
}

void RunOutput::on_frame(const Records& frame) {
  frames_.append(frame);
  writer_.rethrow_error();
}

void RunOutput::on_snapshot(double time, State& state) {
  states_.write(directory_.snapshot(snapshots_++), time, state, Stepping::goes_on);
  states_.file().publish();
}

void RunOutput::on_progress(Simulation& /*simulation*/) {
  if (config_.checkpoint_minutes &&
      since_checkpoint_.seconds() >= 60 * *config_.checkpoint_minutes) {
    write_checkpoint(Stepping::goes_on);
    series_.make_safe(with_status("running"));
    frames_.make_safe();
    states_.file().publish_if_all_is_well();
    since_checkpoint_ = {};
  } else {
    if (series_.is_due()) series_.publish_copy(with_status("running"));
    if (frames_.is_due()) frames_.publish_copy();
  }
}

void RunOutput::write_checkpoint(Stepping stepping) {
  if (final_snapshot_ || is_end_secure_) return;
  const auto in_use = simulation_.setup().hardware.use();
  states_.write(directory_.checkpoint(), simulation_.time(), simulation_.states(), stepping,
                Checkpoint{.progress = simulation_.progress(), .counts = counts()});
}

void RunOutput::publish_checkpoint() {
  states_.file().publish_if_all_is_well();
  if (!final_snapshot_ || is_end_secure_) return;
  writer_.submit([this] {
    if (!writer_.has_failed()) directory_.link_checkpoint(*final_snapshot_);
  });
}

void RunOutput::store_final_snapshot() {
  if (!config_.description.output.snapshots) return;
  const auto in_use = simulation_.setup().hardware.use();
  final_snapshot_ = directory_.snapshot(snapshots_++);
  states_.write(
      *final_snapshot_, simulation_.time(), simulation_.states(), Stepping::has_ended,
      Checkpoint{.progress = simulation_.progress(), .counts = counts(), .is_a_snapshot = true});
  states_.file().publish();
}

void RunOutput::secure_the_end() {
  write_checkpoint(Stepping::has_ended);
  series_.make_safe(with_status("running"));
  frames_.make_safe();
  publish_checkpoint();
  wait_for_disk();
  is_end_secure_ = true;
}

void RunOutput::stop(Ending ending) {
  if (config_.checkpoint_minutes) write_checkpoint(Stepping::has_ended);
  // A failure of this must show before the status is written.
  states_.file().change([](ResultFile& file) { file.hdf5().flush(); });
  close(ending == Ending::stopped ? "stopped" : "failed");
  publish_checkpoint();
  wait_for_disk();
}

void RunOutput::finish(const accuracy::Verdict& verdict) {
  close(status_of(verdict), verdict.shortfall, verdict.errors);
  writer_.submit([this] {
    // It would count rows that are lost.
    if (writer_.has_failed() && final_snapshot_) std::filesystem::remove(*final_snapshot_);
  });
  wait_for_disk();
  directory_.remove_leftovers();
}

void RunOutput::fail(const std::string& error) {
  states_.file().discard();  // One that an error cut short.
  close("failed", error);
  wait_for_disk();
}

void RunOutput::close(const char* status, const std::string& error,
                      const std::vector<accuracy::Error>& errors) {
  frames_.close();
  series_.close([errors, add_status = with_status(status, error)](Hdf5File& file) {
    for (const accuracy::Error& each : errors)
      file.add_scalar(std::string(error_prefix) + each.name, long_name_of_error(each.name),
                      each.size);
    add_status(file);
  });
  if (is_resumed_) return;
  // Without their series, --resume would take these for part of a finished run, and refuse.
  writer_.submit([this] {
    if (!writer_.has_failed() || std::filesystem::exists(directory_.observables())) return;
    std::filesystem::remove(directory_.projections());
    for (Index number = 0; number < snapshots_; ++number)
      std::filesystem::remove(directory_.snapshot(number));
  });
}

void RunOutput::wait_for_disk() {
  writer_.wait_until_idle();
  writer_.rethrow_error();
}

}  // namespace wigner
