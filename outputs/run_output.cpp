#include "outputs/run_output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "core/errors.hpp"

namespace wigner {
namespace {

/// A write to HDF5 costs as much as a small step, so the series go in blocks.
constexpr std::size_t values_in_a_block = 1 << 16;

constexpr double fewest_seconds_between_publishing = 1;
constexpr double share_of_time_for_publishing = 0.02;

/// Publishing that is quicker than this never delays a checkpoint.
constexpr double negligible_seconds = 1;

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
      next_publishing_(fewest_seconds_between_publishing),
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

void RunOutput::publish(const Remarks& remarks) {
  send_series();
  next_publishing_ = std::numeric_limits<double>::infinity();
  const auto copying = std::make_shared<Stopwatch>();
  writer_.submit([copying] { *copying = Stopwatch(); });
  series_.publish_copy([remarks](Hdf5File& file) { set_status(file, "running", remarks); });
  frames_.publish_copy();
  writer_.submit([this, copying] {
    seconds_to_publish_ = copying->seconds();
    next_publishing_ =
        stopwatch_.seconds() + std::max(fewest_seconds_between_publishing,
                                        seconds_to_publish_ / share_of_time_for_publishing);
  });
}

bool RunOutput::is_due_to_publish() const { return stopwatch_.seconds() >= next_publishing_; }

bool RunOutput::can_afford_checkpoint() const {
  return seconds_to_publish_ < negligible_seconds || is_due_to_publish();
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
