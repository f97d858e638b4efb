#pragma once

#include "simulation/accuracy/search.hpp"

namespace wigner {

/// Makes all runs of a search in memory.
class MemoryRunner : public accuracy::Runner {
 public:
  /// These see every trial.
  explicit MemoryRunner(Observers given = {}) : observers_(std::move(given)) {}

  Ending run_main(const accuracy::Attempt& attempt, accuracy::Trial& trial) override;
  void drop_main() override;
  void free_main() override {}
  bool run_aside(const accuracy::Attempt& attempt, accuracy::Trial& trial) override;
  void note(const std::string& /*text*/) override {}

  /// Those of the main trial. Its state is among the snapshots, if it has any.
  std::unique_ptr<Simulation> simulation;
  Records series;
  Records frames;
  Records snapshots;

 protected:
  /// Before each trial.
  virtual void on_trial(const accuracy::Trial& /*trial*/) {}
  /// Once the main one has its state, and before it steps.
  virtual void on_main() {}

 private:
  Observers observers_;
};

/// The description with the grid and the step that meet its tolerance, or come nearest. This takes
/// the whole search. One that leaves nothing out stays as it is.
Description settled(const Description& description, MemoryRunner& runner);
inline Description settled(const Description& description) {
  MemoryRunner runner;
  return settled(description, runner);
}

}  // namespace wigner
