#pragma once

#include "core/measurements.hpp"
#include "outputs/run_directory.hpp"
#include "physics/description.hpp"
#include "support/text.hpp"

namespace wigner {

/// The size of the results of a run.
struct DiskNeed {
  DiskNeed(const Description& description, std::size_t series) {
    const Timeline& timeline = description.timeline;
    const Output& output = description.output;
    frames = 1 + timeline.multiples_of(output.projection_interval);
    snapshots = output.snapshots ? 1 : 0;
    if (output.snapshots && output.snapshot_interval) {
      snapshots += timeline.multiples_of(*output.snapshot_interval);
    }
    const Index rows = 1 + ceil_div(timeline.steps, description.observables.every);
    const double of_series =
        static_cast<double>(rows) * static_cast<double>(series + 1) * sizeof(double);
    const double of_frames = static_cast<double>(frames) * frame_bytes(description.grid);
    const double of_state = description.grid.bytes(real_bytes(description.compute.precision));
    const auto states = static_cast<double>(description.observables.states());
    at_the_end = of_series + of_frames +
                 (static_cast<double>(snapshots) + (output.snapshots ? states - 1 : 0)) * of_state;
    for (const TableFile& file : description.tables)
      at_the_end += static_cast<double>(file.table->array().size() * sizeof(double)) / 2;

    // While a file is replaced there are the old one, the new one, and for these two the one that
    // grows. The final snapshot takes the place of a new checkpoint.
    at_most = at_the_end + of_series + of_frames + std::max(of_series, of_frames) +
              (output.snapshots ? 1 : 2) * states * of_state;
  }

  /// If the disk cannot hold the run.
  [[nodiscard]] std::optional<std::string> warning(const RunDirectory& directory) const {
    const std::optional<double> room = directory.room_in_bytes();
    if (!room || *room >= at_most) return std::nullopt;
    return fmt::format(
        "the disk of {} has room for {}, but the results take {}, and up to {} with checkpoints "
        "and "
        "copies while the run lasts; free some space, choose another with --output, or store less "
        "through [output] and observables.every",
        directory.path().string(), format_bytes(*room), format_bytes(at_the_end),
        format_bytes(at_most));
  }

  Index frames;
  Index snapshots;
  double at_the_end;  ///< In bytes.
  double at_most;     ///< With checkpoints, and the copies by which files are published.
};

}  // namespace wigner
