#include "outputs/run_output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/errors.hpp"

namespace wigner {
namespace {

/// A write to HDF5 costs as much as a small step, so the series go in blocks.
constexpr std::size_t values_in_a_block = 1 << 16;

void copy_rows(const std::filesystem::path& path, const std::vector<Quantity>& quantities,
               const Grid& grid, Index rows, ResultFile& file) {
  std::size_t values_in_a_row = 1;
  for (const Quantity& quantity : quantities) values_in_a_row += quantity.values_on(grid);
  const auto block = static_cast<Index>(1 + values_in_a_block / values_in_a_row);
  try {
    const Hdf5Reader published(path);
    for (Index row = 0; row < rows; row += block) {
      file.append(published.records(quantities, row, std::min(block, rows - row)));
    }
  } catch (const ReadError& error) {
    throw RunError(fmt::format(
        "cannot resume from {}: {}. Restore it from a copy, or start anew with --overwrite",
        path.string(), error.what()));
  }
}

void set_status(Hdf5File& file, const char* status, const Remarks& remarks) {
  std::string warnings;
  for (const std::string& warning : remarks.warnings) {
    warnings += (warnings.empty() ? "" : "\n") + warning;
  }
  file.set_label("status", status);
  file.set_text("warnings", warnings);
  file.set_real("seconds_per_step", remarks.seconds_per_step);
}

}  // namespace

RunOutput::RunOutput(const RunDirectory& directory, Provenance provenance, const Grid& grid,
                     const std::vector<Quantity>& series, const std::vector<Quantity>& frames,
                     double spare_bytes, Counts kept)
    : directory_(directory),
      provenance_(std::move(provenance)),
      grid_(grid),
      counts_(kept),
      series_row_bytes_(static_cast<double>((series.size() + 1) * sizeof(double))),
      states_(writer_, provenance_, grid_, spare_bytes) {
  open(series_, directory_.observables(), series, kept.series);
  open(frames_, directory_.projections(), frames, kept.frames);
  wait_for_disk();
}

void RunOutput::open(QueuedFile& file, const std::filesystem::path& path,
                     const std::vector<Quantity>& quantities, Index kept_rows) {
  file.open([=, this] {
    return std::make_unique<ResultFile>(path, provenance_, grid_, quantities, Hdf5File::unlimited);
  });
  if (kept_rows == 0) return;
  file.change(
      [=, this](ResultFile& result) { copy_rows(path, quantities, grid_, kept_rows, result); });
}

void RunOutput::add_series(const Records& records) {
  unsent_series_.append(records);
  counts_.series += std::ssize(records.times);
  if (unsent_series_.times.size() * records.values.size() >= values_in_a_block) send_series();
  writer_.rethrow_error();
}

void RunOutput::send_series() {
  if (!unsent_series_.times.empty()) series_.append(std::exchange(unsent_series_, {}));
}

void RunOutput::add_frame(Records frame) {
  frames_.append(std::move(frame));
  ++counts_.frames;
  writer_.rethrow_error();
}

void RunOutput::add_snapshot(double time, StoredCells& cells) {
  states_.write(directory_.snapshot(counts_.snapshots++), time, cells, Stepping::goes_on);
  states_.file().publish();
}

double RunOutput::series_bytes() const {
  return static_cast<double>(counts_.series) * series_row_bytes_;
}
double RunOutput::frames_bytes() const {
  return static_cast<double>(counts_.frames) * frame_bytes(grid_);
}

void RunOutput::publish(const Remarks& remarks) {
  publish_series(remarks);
  publish_copy(frames_, frames_clock_, frames_bytes());
}

void RunOutput::publish_if_due(const Remarks& remarks) {
  const double now = stopwatch_.seconds();
  if (series_clock_.is_due(series_bytes(), now)) publish_series(remarks);
  if (frames_clock_.is_due(frames_bytes(), now))
    publish_copy(frames_, frames_clock_, frames_bytes());
}

void RunOutput::publish_series(const Remarks& remarks) {
  send_series();
  publish_copy(series_, series_clock_, series_bytes(),
               [remarks](Hdf5File& file) { set_status(file, "running", remarks); });
}

void RunOutput::publish_copy(QueuedFile& file, PublishingClock& clock, double bytes,
                             std::function<void(Hdf5File&)> finish) {
  clock.note_queued();
  const auto start = std::make_shared<double>();
  writer_.submit([this, start] { *start = stopwatch_.seconds(); });
  file.publish_copy(std::move(finish));
  writer_.submit(
      [this, start, &clock, bytes] { clock.note_copied(bytes, *start, stopwatch_.seconds()); });
}

bool RunOutput::can_afford_checkpoint() const {
  const double now = stopwatch_.seconds();
  return series_clock_.allows_checkpoint(now) && frames_clock_.allows_checkpoint(now);
}

void RunOutput::write_checkpoint(const Progress& progress, StoredCells& cells, Stepping stepping) {
  states_.write(directory_.checkpoint(), progress.timeline.time(progress.step), cells, stepping,
                Checkpoint{.progress = progress, .counts = counts_});
}

void RunOutput::add_checkpoint(const Progress& progress, StoredCells& cells,
                               const Remarks& remarks) {
  write_checkpoint(progress, cells, Stepping::goes_on);
  publish(remarks);
  states_.file().publish_if_all_is_well();
}

void RunOutput::finish(const Progress& progress, StoredCells* cells, const Remarks& remarks) {
  if (cells != nullptr) {
    const std::filesystem::path path = directory_.snapshot(counts_.snapshots++);
    states_.write(path, progress.timeline.end, *cells, Stepping::has_ended,
                  Checkpoint{.progress = progress, .counts = counts_, .is_a_snapshot = true});
    states_.file().publish();
  }
  close("finished", remarks);
  wait_for_disk();
  directory_.remove_leftovers();
}

void RunOutput::stop(const char* status, const Progress& progress, StoredCells* cells,
                     const Remarks& remarks) {
  if (cells != nullptr) write_checkpoint(progress, *cells, Stepping::has_ended);
  close(status, remarks);
  states_.file().publish_if_all_is_well();
  wait_for_disk();
}

void RunOutput::fail(const Remarks& remarks) {
  states_.file().discard();  // One that an error cut short.
  close("failed", remarks);
  wait_for_disk();
}

void RunOutput::close(const char* status, const Remarks& remarks) {
  send_series();
  frames_.publish();
  series_.change([this, status, remarks](ResultFile& file) {
    set_status(file.hdf5(), writer_.has_failed() ? "failed" : status, remarks);
  });
  series_.publish();
}

void RunOutput::wait_for_disk() {
  writer_.wait_until_idle();
  writer_.rethrow_error();
}

}  // namespace wigner
