add_library(wigner_simulation STATIC
  hardware.cpp
  setup.cpp
  simulation.cpp
  time_loop.cpp
  accuracy/estimates.cpp)
target_link_libraries(wigner_simulation PUBLIC wigner_initial wigner_observables)
