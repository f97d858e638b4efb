add_library(wigner_simulation STATIC
  hardware.cpp
  negativity.cpp
  setup.cpp
  simulation.cpp
  team/orders.cpp
  team/shared_backend.cpp
  team/team.cpp
  time_loop.cpp
  two_times.cpp
  accuracy/comparison.cpp
  accuracy/errors.cpp
  accuracy/estimates.cpp
  accuracy/grids.cpp
  accuracy/memory_runner.cpp
  accuracy/pilots.cpp
  accuracy/profiles.cpp
  accuracy/scales.cpp
  accuracy/search.cpp
  accuracy/trajectories.cpp
  accuracy/trial.cpp)
target_link_libraries(wigner_simulation PUBLIC wigner_initial wigner_observables)
