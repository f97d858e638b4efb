#pragma once

#include <string>
#include <vector>

#include "core/stopwatch.hpp"
#include "outputs/publishing_clock.hpp"
#include "outputs/run_directory.hpp"
#include "outputs/state_writer.hpp"

namespace wigner {

/// What observables.h5 says of its run, beside the status.
struct Remarks {
  std::vector<std::string> warnings;
  double seconds_per_step = 0;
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

  [[nodiscard]] const Counts& counts() const { return counts_; }

  void add_series(const Records& records);
  void add_frame(Records frame);
  void add_snapshot(double time, StoredCells& cells);

  /// Publishes the series and the frames so far. That copies them, so it takes ever longer.
  void publish(const Remarks& remarks);

  /// Likewise each of the two for which so much time has passed that it costs little.
  void publish_if_due(const Remarks& remarks);

  [[nodiscard]] bool can_afford_checkpoint() const;

  /// Publishes too.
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
  void open(QueuedFile& file, const std::filesystem::path& path,
            const std::vector<Quantity>& quantities, Index kept_rows);
  void send_series();
  [[nodiscard]] double series_bytes() const;
  [[nodiscard]] double frames_bytes() const;
  void publish_series(const Remarks& remarks);
  void publish_copy(QueuedFile& file, PublishingClock& clock, double bytes,
                    std::function<void(Hdf5File&)> finish = nullptr);
  void write_checkpoint(const Progress& progress, StoredCells& cells, Stepping stepping);
  void close(const char* status, const Remarks& remarks);
  void wait_for_disk();

  const RunDirectory& directory_;
  Provenance provenance_;
  Grid grid_;
  Counts counts_;
  Records unsent_series_;

  Stopwatch stopwatch_;
  double series_row_bytes_;
  PublishingClock series_clock_;
  PublishingClock frames_clock_;

  BackgroundWriter writer_;
  QueuedFile series_{writer_};
  QueuedFile frames_{writer_};
  StateWriter states_;
};

}  // namespace wigner
