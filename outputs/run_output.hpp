#pragma once

#include "input/config.hpp"
#include "outputs/growing_file.hpp"
#include "outputs/run_directory.hpp"
#include "outputs/state_writer.hpp"
#include "simulation/accuracy/search.hpp"

namespace wigner {

/// What the results of a config on this setup say of themselves.
Provenance provenance_of(const config::Config& config, const Setup& setup, std::string inputs);

/// "finished", or "inaccurate" for a run that has reached its end but not its tolerance.
inline const char* status_of(const accuracy::Verdict& verdict) {
  return verdict.shortfall.empty() ? "finished" : "inaccurate";
}

/// "estimated error of energy"
std::string long_name_of_error(const std::string& series);

/// The result files of one run. Values go to the disk as they come, in the background; a call may
/// therefore throw the RunError of an earlier one.
///
/// A kill at any moment must leave a run that can go on. So a checkpoint is published only after
/// all that it counts, and the status "finished" only after everything else.
class RunOutput final : public Observer {
 public:
  /// The directory has been started or continued, and holds at least the results to be `kept`.
  RunOutput(const RunDirectory& directory, const config::Config& config, Provenance provenance,
            Simulation& simulation, Counts kept);
  RunOutput(const RunOutput&) = delete;
  RunOutput& operator=(const RunOutput&) = delete;
  ~RunOutput() override { writer_.wait_until_idle(); }

  void on_start(const Simulation& simulation) override;
  void on_rows(const Records& rows) override;
  void on_frame(const Records& frame) override;
  void on_snapshot(double time, State& state) override;
  /// Takes a checkpoint if one is due, or else publishes what has become cheap enough to copy.
  void on_progress(Simulation& simulation) override;
  [[nodiscard]] bool stores_half_kicks() const override { return true; }

  [[nodiscard]] Counts counts() const { return {series_.rows(), frames_.rows(), snapshots_}; }
  /// Those of the config, and the findings.
  [[nodiscard]] std::vector<std::string> warnings() const;

  /// Once the simulation has finished. Queues the final snapshot, if there is to be one.
  void store_final_snapshot();

  // Each waits until all is on the disk.

  /// From then on a resumed run has no step left to take, and the state is not needed again.
  void secure_the_end();
  void finish(const accuracy::Verdict& verdict);
  /// With a checkpoint.
  void stop(Ending ending);
  /// Publishes what it can, also after one of the others has thrown.
  void fail(const std::string& error);

  /// Until then, HDF5 belongs to the thread that writes.
  void wait_for_disk();

 private:
  [[nodiscard]] GrowingFile::AddAttributes with_status(const char* status,
                                                       const std::string& error = "") const;
  void write_checkpoint(Stepping stepping);
  void publish_checkpoint();
  void close(const char* status, const std::string& error = "",
             const std::vector<accuracy::Error>& errors = {});

  const RunDirectory& directory_;
  const config::Config& config_;
  Provenance provenance_;
  Simulation& simulation_;
  Index snapshots_;
  bool is_resumed_;
  std::optional<std::filesystem::path> final_snapshot_;
  bool is_end_secure_ = false;
  Stopwatch since_checkpoint_;
  BackgroundWriter writer_;
  GrowingFile series_;
  GrowingFile frames_;
  StateWriter states_;
};

}  // namespace wigner
