add_library(wigner_initial STATIC
  bloch.cpp
  eigenstates.cpp
  equilibrium.cpp
  extents.cpp
  grid_check.cpp
  initial_state.cpp
  packet.cpp
  self_consistent.cpp
  stored_state.cpp
  survey.cpp
  wave_grid.cpp
  wavefunction.cpp
  wigner_function.cpp)
target_link_libraries(wigner_initial PUBLIC wigner_physics wigner_propagators)
