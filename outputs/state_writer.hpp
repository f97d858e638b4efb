#pragma once

#include "outputs/checkpoint.hpp"
#include "outputs/piece_pool.hpp"
#include "outputs/queued_file.hpp"

namespace wigner {

/// Whether there are steps that a slow disk would keep waiting.
enum class Stepping : std::uint8_t { goes_on, has_ended };

/// Writes snapshots and checkpoints, piece by piece.
class StateWriter {
 public:
  /// The pieces may hold up to `spare_bytes` of main memory on their way to the disk.
  StateWriter(BackgroundWriter& writer, const Provenance& provenance, const Grid& grid,
              double spare_bytes)
      : writer_(writer),
        provenance_(provenance),
        grid_(grid),
        spare_bytes_(spare_bytes),
        file_(writer) {}

  /// Queues all of a file but its publishing, and returns once the cells are copied. While stepping
  /// goes on, that waits for the disk only where the spare memory has no room for them.
  /// What a checkpoint says of its W is filled in here.
  void write(const std::filesystem::path& path, double time, StoredCells& cells, Stepping stepping,
             std::optional<Checkpoint> checkpoint = std::nullopt) {
    write(path, time, std::vector{&cells}, stepping, std::move(checkpoint));
  }

  /// With all the states of a simulation.
  void write(const std::filesystem::path& path, double time, const States& states,
             Stepping stepping, Checkpoint checkpoint) {
    std::vector<StoredCells*> all(states.size());
    std::ranges::transform(states, all.begin(), &std::shared_ptr<State>::get);
    write(path, time, all, stepping, std::move(checkpoint));
  }

  [[nodiscard]] QueuedFile& file() { return file_; }

 private:
  using WritePiece = std::function<void(ResultFile&, Index x, Index row, std::span<const double>)>;

  void write(const std::filesystem::path& path, double time,
             const std::vector<StoredCells*>& states, Stepping stepping,
             std::optional<Checkpoint> checkpoint);
  void queue_pieces(StoredCells& cells, Stepping stepping, const WritePiece& write_piece);

  BackgroundWriter& writer_;
  const Provenance& provenance_;
  const Grid& grid_;
  double spare_bytes_;
  std::optional<PiecePool> pieces_;
  QueuedFile file_;
};

}  // namespace wigner
