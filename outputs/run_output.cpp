#include "outputs/run_output.hpp"

#include <algorithm>
#include <cmath>

namespace wigner {
namespace {

/// A snapshot leaves the propagator in pieces of about this size.
constexpr Index cells_in_a_piece = Index{2} << 20;

/// One piece is copied while another is written.
constexpr std::size_t fewest_pieces = 2;

std::size_t bytes_of(const Records& records) {
  std::size_t count = records.times.size();
  for (const std::vector<double>& values : records.values) count += values.size();
  return count * sizeof(double);
}

/// That of the cells, unless W would come near either end of the range of a float.
Precision precision_to_store(const StoredCells& cells) {
  constexpr double widest_unit = 0x1p60;
  return std::max(cells.unit(), 1 / cells.unit()) <= widest_unit ? cells.precision()
                                                                 : Precision::float64;
}

}  // namespace

RunOutput::RunOutput(RunDirectory directory, Provenance provenance, const Grid& grid,
                     const std::vector<Quantity>& series, const std::vector<Quantity>& frames,
                     double spare_bytes)
    : directory_(std::move(directory)),
      provenance_(std::move(provenance)),
      grid_(grid),
      spare_bytes_(spare_bytes) {
  directory_.prepare(provenance_.config);
  writer_.submit([&] {
    series_.emplace(directory_.observables(), provenance_, grid_, series, Hdf5File::unlimited);
    frames_.emplace(directory_.projections(), provenance_, grid_, frames, Hdf5File::unlimited);
  });
  writer_.wait_until_idle();
  writer_.rethrow_error();
}

void RunOutput::queue(Slot& slot, std::function<void(ResultFile&)> change, std::size_t bytes) {
  writer_.submit(
      [&slot, change = std::move(change)] {
        try {
          if (slot) change(*slot);
        } catch (...) {
          slot.reset();
          throw;
        }
      },
      bytes);
}

void RunOutput::queue_publishing(Slot& slot) {
  queue(slot, [](ResultFile& file) { file.hdf5().publish(); });
  writer_.submit([&slot] { slot.reset(); });
}

void RunOutput::add_series(Records records) {
  const std::size_t bytes = bytes_of(records);
  queue(series_, [records = std::move(records)](ResultFile& file) { file.append(records); }, bytes);
  writer_.rethrow_error();
}

void RunOutput::add_frame(Records frame) {
  const std::size_t bytes = bytes_of(frame);
  queue(frames_, [frame = std::move(frame)](ResultFile& file) { file.append(frame); }, bytes);
  writer_.rethrow_error();
}

void RunOutput::add_snapshot(double time, StoredCells& cells, bool is_last) {
  writer_.submit(
      [this, path = directory_.snapshot(snapshot_count_++), precision = precision_to_store(cells)] {
        std::filesystem::create_directories(path.parent_path());
        const Quantity w{"W", "Wigner function", grid_.axes()};
        snapshot_.emplace(path, provenance_, grid_, std::vector{w}, 1, precision);
      });
  queue(snapshot_, [time](ResultFile& file) { file.append({.times = {time}, .values = {}}); });

  // A piece is a run of points on the second axis, at one point of x.
  const Index x_points = grid_[Axis::x].points;
  const Index rows = grid_[grid_.axes()[1]].points;
  const Index row_size = grid_.cells() / (x_points * rows);
  const Index rows_in_a_piece = std::clamp<Index>(cells_in_a_piece / row_size, 1, rows);
  const std::size_t piece_bytes = rows_in_a_piece * row_size * real_bytes(cells.precision());
  if (!pieces_) pieces_.emplace(piece_bytes);
  const std::size_t with_room =
      std::min<std::size_t>(x_points * parts_of(rows, rows_in_a_piece),
                            static_cast<std::size_t>(spare_bytes_) / piece_bytes);
  const std::size_t most_pieces = std::max(fewest_pieces, is_last ? 0 : with_room);

  for (Index x = 0; x < x_points; ++x) {
    for (Index row = 0; row < rows; row += rows_in_a_piece) {
      const Index count = std::min(rows_in_a_piece, rows - row) * row_size;
      const std::shared_ptr<void> piece = pieces_->take(cells, most_pieces);
      cells.copy_out((x * rows + row) * row_size, count, piece.get());
      queue(snapshot_, [=, precision = cells.precision(), unit = cells.unit()](ResultFile& file) {
        if (precision == Precision::float64) {
          file.write_part(0, {x, row}, std::span(static_cast<const double*>(piece.get()), count));
          return;
        }
        std::vector<double> values(count);
        widen(static_cast<const float*>(piece.get()), unit, values);
        file.write_part(0, {x, row}, values);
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
