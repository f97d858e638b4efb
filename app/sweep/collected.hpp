#pragma once

#include "app/sweep/records.hpp"
#include "outputs/sweep_file.hpp"

namespace wigner::sweep {

/// The finished runs in the sweep.h5 that a directory already has. Their folders may be gone, so
/// these may be the only values that are left. Every fault is an InputError.
class CollectedRuns {
 public:
  /// Refuses a file that is damaged, or has runs of another sweep than the frozen one.
  explicit CollectedRuns(const SweepDirectory& directory);

  [[nodiscard]] bool has(Index run) const {
    return run < std::ssize(statuses_) && (statuses_[run] == 0 || std::isfinite(norms_[run]));
  }

  /// Takes the record from here, if its folder has no finished run and this file does.
  void fill_in(Record& record) const;

  /// Empty unless the runs shared them.
  [[nodiscard]] std::vector<double> times(const Timeseries& group) const;

  /// Not a number if it has none.
  [[nodiscard]] double error(Index run, const Quantity& quantity) const;

  /// At all those times, or with room for one value at the end.
  void read(Index run, const Quantity& quantity, std::span<double> values) const;

 private:
  auto reading(auto work) const;

  std::filesystem::path path_;
  std::unique_ptr<Hdf5Reader> file_;
  std::vector<double> statuses_;
  std::vector<double> norms_;  ///< At the end. An inaccurate run has failed, but has its values.
  std::map<Index, std::vector<std::string>> warnings_;
  Provenance provenance_;
};

}  // namespace wigner::sweep
