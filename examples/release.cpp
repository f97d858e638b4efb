// release CONFIG: switches the potential off at t = 1, and prints <x^2> at t = 1.5.

#include <iostream>

#include "input/config.hpp"
#include "simulation/accuracy/memory_runner.hpp"

int main(int argc, char** argv) try {
  auto run = settled(wigner::config::Source::from_file(argv[argc - 1]).parse().description);
  wigner::Recorder recorder;
  wigner::Simulation simulation(run, {&recorder});
  simulation.advance(1);
  run.hamiltonian.potential = 0;
  simulation.set_model(run);
  simulation.advance(1.5);
  std::cout << recorder.series.values[simulation.setup().series.position_of("mean_x2")].back();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
