#include "outputs/run_output.hpp"

#include <utility>

namespace wigner {
namespace {

void set_status(Hdf5File& file, const char* status, const Remarks& remarks) {
  std::string warnings;
  for (const std::string& warning : remarks.warnings) {
    warnings += (warnings.empty() ? "" : "\n") + warning;
  }
  file.set_label("status", status);
  file.set_text("warnings", warnings);
  if (!remarks.error.empty()) file.set_text("error", remarks.error);
  file.set_real("seconds_per_step", remarks.seconds_per_step);
}

GrowingFile::LastTouch as_running(const Remarks& remarks) {
  return [remarks](Hdf5File& file) { set_status(file, "running", remarks); };
}

}  // namespace

RunOutput::RunOutput(const RunDirectory& directory, Provenance provenance, const Grid& grid,
                     const std::vector<Quantity>& series, const std::vector<Quantity>& frames,
                     double spare_bytes, Counts kept)
    : directory_(directory),
      provenance_(std::move(provenance)),
      grid_(grid),
      snapshots_(kept.snapshots),
      is_resumed_(kept.series > 0),
      writer_([&directory] { directory.require_lock(); }),
      series_(writer_, directory.observables(), provenance_, grid_, series, kept.series),
      frames_(writer_, directory.projections(), provenance_, grid_, frames, kept.frames),
      states_(writer_, provenance_, grid_, spare_bytes) {
  if (is_resumed_) wait_for_disk();  // Damaged rows must show before anything is published.
}

void RunOutput::add_series(const Records& records) {
  series_.append(records);
  writer_.rethrow_error();
}

void RunOutput::add_frame(const Records& frame) {
  frames_.append(frame);
  writer_.rethrow_error();
}

void RunOutput::add_snapshot(double time, StoredCells& cells) {
  states_.write(directory_.snapshot(snapshots_++), time, cells, Stepping::goes_on);
  states_.file().publish();
}

void RunOutput::publish(const Remarks& remarks) {
  series_.publish_copy(as_running(remarks));
  frames_.publish_copy();
}

void RunOutput::publish_if_due(const Remarks& remarks) {
  if (series_.is_due()) series_.publish_copy(as_running(remarks));
  if (frames_.is_due()) frames_.publish_copy();
}

void RunOutput::write_checkpoint(const Progress& progress, StoredCells& cells, Stepping stepping) {
  states_.write(directory_.checkpoint(), progress.timeline.time(progress.step), cells, stepping,
                Checkpoint{.progress = progress, .counts = counts()});
}

void RunOutput::add_checkpoint(const Progress& progress, StoredCells& cells,
                               const Remarks& remarks) {
  write_checkpoint(progress, cells, Stepping::goes_on);
  series_.make_safe(as_running(remarks));
  frames_.make_safe();
  states_.file().publish_if_all_is_well();
}

void RunOutput::finish(const Progress& progress, StoredCells* cells, const Remarks& remarks) {
  const std::filesystem::path path = directory_.snapshot(snapshots_);
  if (cells != nullptr) {
    ++snapshots_;
    states_.write(path, progress.timeline.end, *cells, Stepping::has_ended,
                  Checkpoint{.progress = progress, .counts = counts(), .is_a_snapshot = true});
    states_.file().publish();
  }
  close("finished", remarks);
  writer_.submit([this, path] {
    if (writer_.has_failed()) std::filesystem::remove(path);  // It would count rows that are lost.
  });
  wait_for_disk();
  directory_.remove_leftovers();
}

void RunOutput::stop(const char* status, const Progress& progress, StoredCells* cells,
                     const Remarks& remarks) {
  if (cells != nullptr) write_checkpoint(progress, *cells, Stepping::has_ended);
  states_.file().change(
      [](ResultFile& file) { file.hdf5().flush(); });  // The status depends on it.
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
  frames_.close();
  series_.close([this, status, remarks](Hdf5File& file) {
    set_status(file, writer_.has_failed() ? "failed" : status, remarks);
  });
  if (is_resumed_) return;
  // Without their series, these would pass for what is left of a finished run, and bar --resume.
  writer_.submit([this] {
    if (!writer_.has_failed() || std::filesystem::exists(directory_.observables())) return;
    std::filesystem::remove(directory_.projections());
    for (Index number = 0; number < snapshots_; ++number) {
      std::filesystem::remove(directory_.snapshot(number));
    }
  });
}

void RunOutput::wait_for_disk() {
  writer_.wait_until_idle();
  writer_.rethrow_error();
}

}  // namespace wigner
