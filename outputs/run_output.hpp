#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "outputs/background_writer.hpp"
#include "outputs/piece_pool.hpp"
#include "outputs/result_file.hpp"
#include "outputs/run_directory.hpp"

namespace wigner {

/// How a run ended, for the attributes of observables.h5.
struct Outcome {
  std::string status;
  std::vector<std::string> warnings;
  double seconds_per_step = 0;
};

/// The result files of one run. Values go to the disk as they come, in the background; a call may
/// therefore throw the RunError of an earlier one.
class RunOutput {
 public:
  /// Snapshots may hold up to `spare_bytes` of main memory on their way to the disk.
  RunOutput(RunDirectory directory, Provenance provenance, const Grid& grid,
            const std::vector<Quantity>& series, const std::vector<Quantity>& frames,
            double spare_bytes);

  void add_series(Records records);
  void add_frame(Records frame);

  /// Returns once the cells are copied. That waits for the disk only where the spare memory has no
  /// room for them, or if it `is_last`, when no step is kept waiting.
  void add_snapshot(double time, StoredCells& cells, bool is_last);

  /// Publishes the series and the frames. If an earlier write has failed, the status says so.
  void finish(Outcome outcome);

 private:
  /// Empty once it is published, or once a write has failed: it is then never published.
  using Slot = std::optional<ResultFile>;

  void queue(Slot& slot, std::function<void(ResultFile&)> change, std::size_t bytes = 0);
  void queue_publishing(Slot& slot);

  RunDirectory directory_;
  Provenance provenance_;
  Grid grid_;
  double spare_bytes_;
  int snapshot_count_ = 0;
  std::optional<PiecePool> pieces_;
  Slot series_;
  Slot frames_;
  Slot snapshot_;
  BackgroundWriter writer_;  // Last, so that its jobs end before the files go.
};

}  // namespace wigner
