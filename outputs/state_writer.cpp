#include "outputs/state_writer.hpp"

namespace wigner {
namespace {

/// A state leaves the propagator in pieces of about this size.
constexpr Index cells_in_a_piece = Index{2} << 20;

/// One piece is copied while another is written.
constexpr std::size_t fewest_pieces = 2;

void create_folder_of(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::create_directories(path.parent_path(), error);
  if (error) throw RunError(fmt::format("cannot write {}: {}", path.string(), error.message()));
}

}  // namespace

void StateWriter::write(const std::filesystem::path& path, double time,
                        const std::vector<StoredCells*>& states, Stepping stepping,
                        std::optional<Checkpoint> checkpoint) {
  const bool may_be_narrow = std::ranges::all_of(states, floats_hold, &StoredCells::unit);
  const Precision stored = may_be_narrow ? states.front()->precision() : Precision::float64;
  std::vector<Quantity> quantities{{"W", "Wigner function", grid_.axes()}};
  while (quantities.size() < states.size())
    quantities.push_back(
        {name_of_state(quantities.size()), "a state for a series of two times", grid_.axes()});
  file_.open([this, path, stored, quantities] {
    create_folder_of(path);
    return std::make_unique<ResultFile>(path, provenance_, grid_, quantities, 1, stored);
  });
  file_.append({.times = {time}, .values = {}});

  const auto checksum = checkpoint ? std::make_shared<Checksum>() : nullptr;
  for (std::size_t n = 0; n < states.size(); ++n) {
    queue_pieces(*states[n], stepping,
                 [=](ResultFile& file, Index x, Index row, std::span<const double> values) {
                   if (checksum) add_as_stored(values, stored, *checksum);
                   file.write_part(n, {x, row}, values);
                 });
    if (checkpoint)
      (n == 0 ? checkpoint->unit : checkpoint->other_units.emplace_back()) = states[n]->unit();
  }
  if (!checkpoint) return;
  checkpoint->stored_precision = stored;
  file_.change([this, checksum, whole = *std::move(checkpoint)](ResultFile& file) mutable {
    whole.state_checksum = checksum->hexadecimal();
    write_checkpoint(whole, provenance_.config, file.hdf5());
    if (whole.progress.is_half_kick_ahead)
      file.hdf5().set_label(file.variable(0), half_kick_label, "true");
  });
}

/// A piece is a run of points on the second axis, at one point of x.
void StateWriter::queue_pieces(StoredCells& cells, Stepping stepping,
                               const WritePiece& write_piece) {
  const Index x_points = grid_[Axis::x].points;
  const Index rows = grid_[grid_.axes()[1]].points;
  const Index row_size = grid_.cells() / (x_points * rows);
  const Index rows_in_a_piece = std::clamp<Index>(cells_in_a_piece / row_size, 1, rows);
  const std::size_t piece_bytes = rows_in_a_piece * row_size * real_bytes(cells.precision());
  if (!pieces_) pieces_.emplace(piece_bytes);
  const std::size_t with_room =
      std::min<std::size_t>(x_points * ceil_div(rows, rows_in_a_piece),
                            static_cast<std::size_t>(spare_bytes_) / piece_bytes);
  const std::size_t most_pieces =
      std::max(fewest_pieces, stepping == Stepping::goes_on ? with_room : 0);

  for (Index x = 0; x < x_points; ++x) {
    for (Index row = 0; row < rows; row += rows_in_a_piece) {
      const Index count = std::min(rows_in_a_piece, rows - row) * row_size;
      const std::shared_ptr<void> piece = pieces_->take(cells, most_pieces);
      cells.copy_out((x * rows + row) * row_size, count, piece.get());
      file_.change([=, precision = cells.precision(), unit = cells.unit()](ResultFile& file) {
        if (precision == Precision::float64) {
          write_piece(file, x, row, std::span(static_cast<const double*>(piece.get()), count));
          return;
        }
        std::vector<double> values(count);
        widen(static_cast<const float*>(piece.get()), unit, values);
        write_piece(file, x, row, values);
      });
      writer_.rethrow_error();
    }
  }
}

}  // namespace wigner
