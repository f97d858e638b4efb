#pragma once

#include "app/options.hpp"
#include "app/sweep/plan.hpp"
#include "hdf5/reader.hpp"
#include "outputs/result_file.hpp"
#include "outputs/sweep_directory.hpp"

namespace wigner::sweep {

/// What the folder of a run says of it.
struct Record {
  Index run = 0;
  int status = not_run;
  std::string error;
  std::vector<std::string> warnings;
  Provenance provenance;           ///< Without the config. Empty unless it has results.
  bool is_only_collected = false;  ///< Its values are in sweep.h5, and no longer in its folder.
  bool is_inaccurate = false;      ///< It has failed, but has all its values.

  [[nodiscard]] bool has_values() const { return is_finished() || is_inaccurate; }
  [[nodiscard]] bool is_finished() const { return has(ExitStatus::done); }
  [[nodiscard]] bool is_stopped() const { return has(ExitStatus::stopped); }
  [[nodiscard]] bool has_ended() const { return status != not_run && !is_stopped(); }
  [[nodiscard]] bool has_failed() const { return is_a_failure(status); }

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

/// Writes sweep.h5 from the finished ones of all runs. What it already has of any other stays. One
/// that cannot be read from either place becomes a failure.
/// Returns what the summary says of the file.
std::string collect(const config::Sweep& sweep, const SweepDirectory& directory,
                    std::vector<Record>& records, Console& console);

/// "10 finished, 2 failed"
std::string count_endings(const std::vector<Record>& records);

/// The lines of a summary that say what these runs were made on, and what went wrong in them.
std::string list_runs(const config::Sweep& sweep, const std::vector<Record>& records);

}  // namespace wigner::sweep
