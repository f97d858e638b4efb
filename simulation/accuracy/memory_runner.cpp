#include "simulation/accuracy/memory_runner.hpp"

namespace wigner {
namespace {

struct Keeper final : Observer {
  explicit Keeper(MemoryRunner& given) : runner(given) {}

  void on_rows(const Records& rows) override { runner.series.append(rows); }
  void on_frame(const Records& frame) override { runner.frames.append(frame); }
  void on_snapshot(double time, State& state) override {
    const auto in_use = runner.simulation->setup().hardware.use();
    runner.snapshots.values.resize(1);
    std::vector<double>& values = runner.snapshots.values.front();
    values.resize(values.size() + state.grid().cells());
    state.read(0, std::span(values).last(state.grid().cells()));
    runner.snapshots.times.push_back(time);
  }

  MemoryRunner& runner;
};

}  // namespace

Ending MemoryRunner::run_main(const accuracy::Attempt& attempt, accuracy::Trial& trial) {
  on_trial(trial);
  Keeper keeper(*this);
  Observers observers = observers_;
  observers.insert(observers.end(), {&trial, &keeper});
  simulation = std::make_unique<Simulation>(attempt.description, observers);
  if (!trial.has_given_up()) on_main();
  const Ending ending = trial.run(*simulation);
  simulation->observers.clear();
  if (ending == Ending::finished && attempt.description.output.snapshots)
    keeper.on_snapshot(simulation->time(), simulation->state());
  simulation->release_state();
  return ending;
}

void MemoryRunner::drop_main() {
  simulation.reset();
  series = frames = snapshots = {};
}

bool MemoryRunner::run_aside(const accuracy::Attempt& /*attempt*/, accuracy::Trial& trial) {
  on_trial(trial);
  Observers observers = observers_;
  observers.push_back(&trial);
  Simulation aside(trial.description, observers);
  return trial.run(aside) == Ending::finished || trial.has_given_up();
}

Description settled(const Description& description, MemoryRunner& runner) {
  if (!description.accuracy.awaits_choices) return description;
  Description start = starting_point(description);
  start.output.snapshots = false;
  start.health_action = HealthAction::warn;
  if (!accuracy::search(accuracy::Attempt(start), runner))
    throw Interrupted("stopped while choosing the grid and the step");
  Description chosen = runner.simulation->description();
  runner.drop_main();
  chosen.accuracy.is_searched = false;
  chosen.output.snapshots = description.output.snapshots;
  chosen.health_action = description.health_action;
  return chosen;
}

}  // namespace wigner
