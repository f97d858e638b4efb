#pragma once

// checkpoint_search.h5 is the checkpoint of a pilot or a companion. It also has what that trial has
// measured so far, and the results of those before it that the search still needs.

#include "outputs/run_directory.hpp"
#include "outputs/state_writer.hpp"
#include "simulation/accuracy/search.hpp"

namespace wigner {

/// Keeps an attempt with the progress of a simulation, and takes it back.
void remember(const accuracy::Attempt& attempt, Simulation& simulation);
void recall(const HealthLog& log, accuracy::Attempt& attempt);

/// Gives a trial all the rows and frames that a checkpoint counts. Throws a ReadError.
void replay(const RunDirectory& directory, const Counts& counts, const Setup& setup,
            accuracy::Trial& trial);

class SearchFile {
 public:
  explicit SearchFile(const RunDirectory& directory) : directory_(directory) {}

  /// Reads the file, if there is one. Throws a ReadError.
  void load();
  void forget() { *this = SearchFile(directory_); }

  [[nodiscard]] bool has_a_state() const { return !running_.first.empty(); }

  /// Gives the trial its results, if it has ended before.
  bool restore(accuracy::Trial& trial) const;
  void keep(const accuracy::Trial& ended);

  /// From where the file has it, or else from its start.
  std::unique_ptr<Simulation> start(accuracy::Trial& trial, const Observers& observers) const;

  void write(const accuracy::Trial& trial, Simulation& simulation,
             const Provenance& provenance) const;

 private:
  std::reference_wrapper<const RunDirectory> directory_;
  std::vector<std::pair<std::string, accuracy::Measured>> ended_;
  std::pair<std::string, accuracy::Measured> running_;
};

}  // namespace wigner
