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
          .device = setup.hardware.name_for(setup.choice.kind),
          .numbers = numbers};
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
              frame_quantities(config.description.grid), kept.frames),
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
  states_.write(directory_.checkpoint(), simulation_.time(), simulation_.state(), stepping,
                Checkpoint{.progress = simulation_.progress(), .counts = counts()});
}

void RunOutput::end(Ending ending) {
  if (ending != Ending::finished) {
    if (config_.checkpoint_minutes) write_checkpoint(Stepping::has_ended);
    // A failure of this must show before the status is written.
    states_.file().change([](ResultFile& file) { file.hdf5().flush(); });
    close(ending == Ending::stopped ? "stopped" : "failed");
    states_.file().publish_if_all_is_well();
    wait_for_disk();
    return;
  }
  const std::filesystem::path path = directory_.snapshot(snapshots_);
  if (config_.description.output.snapshots) {
    ++snapshots_;
    states_.write(
        path, simulation_.time(), simulation_.state(), Stepping::has_ended,
        Checkpoint{.progress = simulation_.progress(), .counts = counts(), .is_a_snapshot = true});
    states_.file().publish();
  }
  close("finished");
  writer_.submit([this, path] {
    if (writer_.has_failed()) std::filesystem::remove(path);  // It would count rows that are lost.
  });
  wait_for_disk();
  directory_.remove_leftovers();
}

void RunOutput::fail(const std::string& error) {
  states_.file().discard();  // One that an error cut short.
  close("failed", error);
  wait_for_disk();
}

void RunOutput::close(const char* status, const std::string& error) {
  frames_.close();
  series_.close(with_status(status, error));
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
