#pragma once

#include <string>
#include <vector>

#include "outputs/growing_file.hpp"
#include "outputs/run_directory.hpp"
#include "outputs/state_writer.hpp"

namespace wigner {

/// What observables.h5 says of its run, beside the status.
struct Remarks {
  std::vector<std::string> warnings;
  double seconds_per_step = 0;
  std::string error;  ///< Why it has failed.
};

/// The result files of one run. Values go to the disk as they come, in the background; a call may
/// therefore throw the RunError of an earlier one.
///
/// A kill at any moment must leave a run that can go on. So a checkpoint is published only after
/// all that it counts, and the status "finished" only after everything else.
class RunOutput {
 public:
  /// The directory has been started or continued, and holds at least the results to be `kept`.
  /// States may hold up to `spare_bytes` of main memory on their way to the disk.
  RunOutput(const RunDirectory& directory, Provenance provenance, const Grid& grid,
            const std::vector<Quantity>& series, const std::vector<Quantity>& frames,
            double spare_bytes, Counts kept = {});
  RunOutput(const RunOutput&) = delete;
  RunOutput& operator=(const RunOutput&) = delete;
  ~RunOutput() { writer_.wait_until_idle(); }

  [[nodiscard]] Counts counts() const { return {series_.rows(), frames_.rows(), snapshots_}; }

  void add_series(const Records& records);
  void add_frame(const Records& frame);
  void add_snapshot(double time, StoredCells& cells);

  /// Publishes the series and the frames so far. That copies them, so it takes ever longer.
  void publish(const Remarks& remarks);

  /// Publishes the series, or the frames, if copying them now stays within 1% of the run's time.
  void publish_if_due(const Remarks& remarks);

  void add_checkpoint(const Progress& progress, StoredCells& cells, const Remarks& remarks);

  // The ways in which a run ends. Each waits until all is on the disk.

  /// With the final snapshot, unless there are no cells.
  void finish(const Progress& progress, StoredCells* cells, const Remarks& remarks);

  /// With a checkpoint, unless there are no cells.
  void stop(const char* status, const Progress& progress, StoredCells* cells,
            const Remarks& remarks);

  /// Publishes what it can, also after one of the others has thrown.
  void fail(const Remarks& remarks);

 private:
  void write_checkpoint(const Progress& progress, StoredCells& cells, Stepping stepping);
  void close(const char* status, const Remarks& remarks);
  void wait_for_disk();

  const RunDirectory& directory_;
  Provenance provenance_;
  Grid grid_;
  Index snapshots_;
  bool is_resumed_;

  BackgroundWriter writer_;
  GrowingFile series_;
  GrowingFile frames_;
  StateWriter states_;
};

}  // namespace wigner
