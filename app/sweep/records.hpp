#pragma once

#include <map>
#include <string>
#include <vector>

#include "app/commands.hpp"
#include "app/sweep/plan.hpp"
#include "outputs/hdf5_reader.hpp"
#include "outputs/result_file.hpp"
#include "outputs/sweep_directory.hpp"

namespace wigner::sweep {

/// The status of a run that has not begun, is under way, or was killed with its whole sweep.
inline constexpr int not_run = -1;

/// What the folder of a run says of it.
struct Record {
  Index run = 0;
  int status = not_run;
  std::string error;
  std::vector<std::string> warnings;
  Provenance provenance;           ///< Without the config. Empty unless it has results.
  bool is_only_collected = false;  ///< Its values are in sweep.h5, and no longer in its folder.

  [[nodiscard]] bool is_finished() const { return has(ExitStatus::done); }
  [[nodiscard]] bool is_stopped() const { return has(ExitStatus::stopped); }
  [[nodiscard]] bool has_ended() const { return status != not_run && !is_stopped(); }
  [[nodiscard]] bool has_failed() const { return has_ended() && !is_finished(); }

  void mark_unusable(const std::filesystem::path& file, const ReadError& cause);

 private:
  [[nodiscard]] bool has(ExitStatus which) const { return status == static_cast<int>(which); }
};

/// `seen` is a failure that this process knows of, and may not have been able to write.
Record read_record(const config::Sweep& sweep, const SweepDirectory& directory, Index run,
                   const std::optional<Failure>& seen);

/// Reads those that are not yet `known`.
std::vector<Record> read_records(const config::Sweep& sweep, const SweepDirectory& directory,
                                 const Runs& runs, std::map<Index, Record> known = {});

/// Whether --resume has nothing to do there.
bool is_complete(const RunDirectory& directory);

}  // namespace wigner::sweep
