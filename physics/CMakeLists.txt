add_library(wigner_physics STATIC
  equation.cpp
  findings.cpp
  linear_motion.cpp
  preparation.cpp
  sampling_checks.cpp
  steady_state_checks.cpp
  terms/environment.cpp
  terms/hamiltonian.cpp
  terms/magnetic_field.cpp)
target_link_libraries(wigner_physics PUBLIC wigner_core)
