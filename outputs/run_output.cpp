#include "outputs/run_output.hpp"

#include <algorithm>

namespace wigner {
namespace {

/// A snapshot leaves the propagator in pieces of about 32 MiB.
constexpr Index cells_in_a_piece = Index{4} << 20;

}  // namespace

RunOutput::RunOutput(RunDirectory directory, Provenance provenance, const Grid& grid,
                     const std::vector<Quantity>& series, const std::vector<Quantity>& frames)
    : directory_(std::move(directory)), provenance_(std::move(provenance)), grid_(grid) {
  directory_.prepare(provenance_.config);
  writer_.submit([&] {
    series_.emplace(directory_.observables(), provenance_, grid_, series, Hdf5File::unlimited);
    frames_.emplace(directory_.projections(), provenance_, grid_, frames, Hdf5File::unlimited);
  });
  writer_.wait_until_idle();
  writer_.rethrow_error();
}

void RunOutput::queue(Slot& slot, std::function<void(ResultFile&)> change) {
  writer_.submit([&slot, change = std::move(change)] {
    try {
      if (slot) change(*slot);
    } catch (...) {
      slot.reset();
      throw;
    }
  });
}

void RunOutput::queue_publishing(Slot& slot) {
  queue(slot, [](ResultFile& file) { file.hdf5().publish(); });
  writer_.submit([&slot] { slot.reset(); });
}

void RunOutput::add_series(Records records) {
  queue(series_, [records = std::move(records)](ResultFile& file) { file.append(records); });
  writer_.rethrow_error();
}

void RunOutput::add_frame(Records frame) {
  queue(frames_, [frame = std::move(frame)](ResultFile& file) { file.append(frame); });
  writer_.rethrow_error();
}

void RunOutput::add_snapshot(double time, const ReadCells& read) {
  writer_.submit([this, path = directory_.snapshot(snapshot_count_++)] {
    std::filesystem::create_directories(path.parent_path());
    const Quantity w{"W", "Wigner function", grid_.axes()};
    snapshot_.emplace(path, provenance_, grid_, std::vector{w}, 1);
  });
  queue(snapshot_, [time](ResultFile& file) { file.append({.times = {time}, .values = {}}); });

  // A piece is a run of points on the second axis, at one point of x.
  const Index x_points = grid_[Axis::x].points;
  const Index rows = grid_[grid_.axes()[1]].points;
  const Index row_size = grid_.cells() / (x_points * rows);
  const Index rows_in_a_piece = std::max<Index>(1, cells_in_a_piece / row_size);
  for (Index x = 0; x < x_points; ++x) {
    for (Index row = 0; row < rows; row += rows_in_a_piece) {
      std::vector<double> piece(std::min(rows_in_a_piece, rows - row) * row_size);
      read((x * rows + row) * row_size, piece);
      queue(snapshot_, [x, row, piece = std::move(piece)](ResultFile& file) {
        file.write_part(0, {x, row}, piece);
      });
      writer_.rethrow_error();
    }
  }
  queue_publishing(snapshot_);
}

void RunOutput::finish(Outcome outcome) {
  writer_.submit([this] { snapshot_.reset(); });  // One that an error cut short.
  queue_publishing(frames_);
  writer_.wait_until_idle();
  if (writer_.has_error()) outcome.status = "failed";

  queue(series_, [&](ResultFile& file) {
    std::string warnings;
    for (const std::string& warning : outcome.warnings) {
      warnings += (warnings.empty() ? "" : "\n") + warning;
    }
    file.hdf5().set_label("status", outcome.status);
    file.hdf5().set_text("warnings", warnings);
    file.hdf5().set_real("seconds_per_step", outcome.seconds_per_step);
  });
  queue_publishing(series_);
  writer_.wait_until_idle();
  writer_.rethrow_error();
}

}  // namespace wigner
